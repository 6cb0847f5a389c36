"""Finds the message keys that source text uses, without running it.

A key is a string shaped like `section.name`, or an f-string that makes one. The values of an f-string's fields are
traced through conditions, assignments, loops over literals, and the arguments of calls. Where they cannot be traced,
as for an attribute, the field stands for any word that the source spells out.
"""

import ast
import difflib
import re
import string
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import product

import jinja2

ANY = "*"
_KEY = re.compile(r"[a-z*][a-z_*]*\.[a-z0-9_*]+")
_FILE_NAME = re.compile(r".*\.(csv|css|html|js|json|md|png|toml|xml)")
# A translator, `say`, adds these values to any sentence's own.
_TRANSLATORS, _TRANSLATORS_VALUES = {"say", "self"}, {"event", "had", "level"}
_SCOPES = (ast.FunctionDef, ast.Lambda, ast.Module)


@dataclass(frozen=True)
class Use:
    where: str
    key: str  # with ANY for each field that cannot be traced
    is_certain: bool  # it is given to a call that takes a key; otherwise it only looks like one
    values: frozenset[str] | None = None  # the names of the values given with it, if they are known


@cache
def fields(sentence):
    return {re.split(r"[.\[]", name)[0] for _, name, _, _ in string.Formatter().parse(sentence) if name}


def problems(sources, catalogue):
    """What is wrong between the sources, by file name, and a catalogue: one line for each fault."""
    code = _Code({name: text for name, text in sources.items() if name.endswith(".py")})
    uses = [
        *code.uses(),
        *(use for name in sources if name.endswith(".j2") for use in _in_template(name, sources[name])),
    ]
    sections = {key.partition(".")[0] for key in catalogue}
    found, used, lacking, supplied = set(), set(), {}, set()
    for use in uses:
        keys = _matching(use.key, catalogue, code.words)
        used.update(keys)
        if not keys and (use.is_certain or _looks_like_one(use.key, sections, catalogue)):
            found.add(f"{use.where}: {use.key} is not in the catalogue")
        for key in keys if use.values is not None else ():
            if not (missing := fields(catalogue[key]) - use.values):
                supplied.add(key)
            elif key == use.key:
                found.add(f"{use.where}: {key} lacks {sorted(missing)}")
            else:
                lacking[key] = f"{use.where}: {key} lacks {sorted(missing)}"
        if use.is_certain and use.values is None:
            supplied.update(keys)
    # A pattern can match another use's sentence, so it is at fault only where no use gives the values.
    supplied |= {use.key for use in uses}
    found |= {fault for key, fault in lacking.items() if key not in supplied}
    return sorted(found | {f"{key} is in the catalogue, and nothing uses it" for key in catalogue.keys() - used})


def _matching(pattern, catalogue, words):
    if ANY not in pattern:
        return [pattern] if pattern in catalogue else []
    regex = re.compile("(.+)".join(map(re.escape, pattern.split(ANY))))
    matches = filter(None, map(regex.fullmatch, catalogue))
    return [it[0] for it in matches if all(_is_spelt(part, words) for part in it.groups())]


def _is_spelt(text, words):
    """Whether the source has this text: whole, in pieces, or as an f-string such as f"pair_{kind}" and its field."""
    cuts = [(text[: it.start()], text[it.end() :]) for it in re.finditer("_", text)]
    return text in words or any(
        {head, tail} <= words or {f"{head}_{ANY}", tail} <= words or {head, f"{ANY}_{tail}"} <= words
        for head, tail in cuts
    )


def _looks_like_one(text, sections, catalogue):
    if _FILE_NAME.fullmatch(text):
        return False
    return text.partition(".")[0] in sections or bool(difflib.get_close_matches(text, catalogue, 1, cutoff=0.9))


def _is_key(text):
    return _KEY.fullmatch(text) and text != f"{ANY}.{ANY}"


def _in_template(name, text):
    tree = jinja2.Environment().parse(text)
    for node in tree.find_all(jinja2.nodes.Const):
        if _is_key(str(node.value)):
            yield Use(f"{name}:{node.lineno}", node.value, False)
    for call in tree.find_all(jinja2.nodes.Call):
        if getattr(call.node, "name", getattr(call.node, "attr", "")) in _TRANSLATORS and call.args:
            given = None if call.dyn_kwargs else frozenset({it.key for it in call.kwargs} | _TRANSLATORS_VALUES)
            if _is_key(key := _template_text(call.args[0])):
                yield Use(f"{name}:{call.lineno}", key, True, given)


def _template_text(node):
    if isinstance(node, jinja2.nodes.Concat):
        return "".join(map(_template_text, node.nodes))
    return str(node.value) if isinstance(node, jinja2.nodes.Const) else ANY


def _called(call):
    return getattr(call.func, "id", getattr(call.func, "attr", ""))


class _Code:
    def __init__(self, sources):
        self.file, self.parent, self.calls = {}, {}, defaultdict(list)
        for name, text in sources.items():
            for parent in ast.walk(ast.parse(text)):
                self.file[parent] = name
                self.parent.update(dict.fromkeys(ast.iter_child_nodes(parent), parent))
                if isinstance(parent, ast.Call):
                    self.calls[name, _called(parent)].append(parent)
        self.words = {
            it for node in self.file if isinstance(node, ast.Constant | ast.JoinedStr) for it in self.texts(node)
        }
        self.makers = {"Message", "LogitReportError"}
        classes = [node for node in self.file if isinstance(node, ast.ClassDef)]
        while errors := {it.name for it in classes if self.makers & set(map(ast.unparse, it.bases))} - self.makers:
            self.makers |= errors

    def uses(self):
        for node, name in self.file.items():
            where = f"{name}:{getattr(node, 'lineno', 0)}"
            if isinstance(node, ast.Call) and node.args and _called(node) in self.makers | _TRANSLATORS:
                given = {it.arg for it in node.keywords} | (
                    set() if _called(node) in self.makers else _TRANSLATORS_VALUES
                )
                for key in self.texts(node.args[0]):
                    if key.strip(ANY + ".") and (_called(node) != "self" or _is_key(key)):
                        yield Use(where, key, True, None if None in given else frozenset(given))
            elif isinstance(node, ast.Constant | ast.JoinedStr) and not isinstance(self.parent[node], ast.JoinedStr):
                yield from (Use(where, key, False) for key in self.texts(node) if _is_key(key))

    def texts(self, node, seen=()):
        """The strings that an expression can be."""
        if node in seen:
            return set()
        seen = (*seen, node)
        match node:
            case ast.Constant(value=value):
                return {value} if isinstance(value, str) and value else set()
            case ast.JoinedStr(values=parts):
                options = [self.texts(it.value if isinstance(it, ast.FormattedValue) else it, seen) for it in parts]
                return {"".join(texts) for texts in product(*(it or {ANY} for it in options))}
            case ast.IfExp():
                return self.texts(node.body, seen) | self.texts(node.orelse, seen)
            case ast.BoolOp(op=ast.Or()):
                return set().union(*(self.texts(it, seen) for it in node.values))
            case ast.Name():
                return set().union(*(self.texts(it, seen) for it in self.bindings(node)))
            case ast.Subscript(value=table):
                tables = self.bindings(table) if isinstance(table, ast.Name) else [table]
                if all(isinstance(it, ast.Dict) for it in tables):
                    return set().union(*(self.texts(value, seen) for it in tables for value in it.values))
        return {ANY}

    def bindings(self, name):
        """The expressions that a name can be bound to, with None for any that cannot be told."""
        child = name
        while scope := self.parent.get(child):
            # Within a loop, its own variable hides any other of that name.
            for loop in [scope] if isinstance(scope, ast.For) else getattr(scope, "generators", ()):
                if name.id in _names(loop.target) and name not in ast.walk(loop.iter):
                    return [it for item in self.items(loop.iter) for it in _unpacked(loop.target, item, name.id)]
            if isinstance(scope, _SCOPES) and (found := self.assigned(scope, name.id) + self.passed(scope, name.id)):
                return found
            child = scope
        return [None]

    def assigned(self, scope, name):
        found = []
        for node in ast.iter_child_nodes(scope):
            if isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr | ast.AugAssign):
                value = None if isinstance(node, ast.AugAssign) else node.value
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    found += _unpacked(target, value, name)
            if not isinstance(node, (*_SCOPES, ast.ClassDef)):
                found += self.assigned(node, name)
        return found

    def passed(self, function, name):
        """What the calls in a function's own file pass for a parameter. Other files may call it too."""
        if isinstance(function, ast.Module):
            return []
        positional = [
            it.arg for it in (*function.args.posonlyargs, *function.args.args) if it.arg not in ("self", "cls")
        ]
        if name not in (*positional, *(it.arg for it in function.args.kwonlyargs)):
            return []
        title = getattr(function, "name", "<lambda>")
        calls = self.calls[self.file[function], title]
        given = [dict(zip(positional, it.args, strict=False)) | {k.arg: k.value for k in it.keywords} for it in calls]
        return [arguments.get(name) for arguments in given] + ([] if calls and title.startswith("_") else [None])

    def items(self, iterable):
        """What a loop over an expression yields."""
        is_pairs = isinstance(iterable, ast.Call) and _called(iterable) == "items" and hasattr(iterable.func, "value")
        holder = iterable.func.value if is_pairs else iterable
        found = []
        for it in self.bindings(holder) if isinstance(holder, ast.Name) else [holder]:
            if isinstance(it, ast.Dict):
                found += [ast.Tuple([*pair]) for pair in zip(it.keys, it.values, strict=True)] if is_pairs else it.keys
            else:
                found += it.elts if isinstance(it, ast.Tuple | ast.List | ast.Set) else [None]
        # What has a name can be added to later.
        return found + [None] * (isinstance(holder, ast.Name) and not holder.id.isupper())


def _names(target):
    return {it.id for it in ast.walk(target) if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)}


def _unpacked(target, value, name):
    """What `target = value` binds a name to."""
    if name not in _names(target):
        return []
    if isinstance(target, ast.Name):
        return [value]
    if isinstance(value, ast.IfExp):
        return _unpacked(target, value.body, name) + _unpacked(target, value.orelse, name)
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
        return [it for pair in zip(target.elts, value.elts, strict=True) for it in _unpacked(*pair, name)]
    return [None]
