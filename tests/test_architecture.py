"""Imports run one way."""

import ast
import graphlib
from pathlib import Path

import pytest

import logit_report

PACKAGE = Path(logit_report.__file__).parent
TREES = {path.relative_to(PACKAGE): ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py")}
# Each of these may import those before it.
SHARED = ["version", "i18n", "core", "design", "spec", "results", "sample"]
# Each may import what is shared, and these.
STAGES = {
    "io": [],
    "data": ["io"],
    "models": [],
    "inference": ["models"],
    "validation": ["models", "inference"],
    "diagnostics": ["models", "inference"],
    "report": [],
    "scoring": ["io", "data"],
    "distributed": ["io"],
    "workflows": ["io", "data", "models", "inference", "validation", "diagnostics", "report", "scoring", "distributed"],
    "api": ["io", "models", "report", "scoring", "workflows"],
    "app": ["io", "data", "report", "scoring", "workflows"],
    "cli": ["app", "io", "report", "scoring", "distributed", "workflows"],
    "__init__": ["api"],
    "__main__": ["cli"],
}
OWNERS = {
    "statsmodels": "models",
    "matplotlib": "report api",
    "jinja2": "report app",
    "flask": "app",
    "waitress": "app",
    "docx": "report",
    "xlsxwriter": "report",
    "distributed": "distributed",
}


def imports(path):
    """Each import, as the parts of its full name."""
    for node in ast.walk(TREES[path]):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = ("logit_report", *path.parts)[: -node.level] if node.level else ()
            yield from ((*base, *filter(None, (node.module or "").split(".")), alias.name) for alias in node.names)


@pytest.mark.parametrize("path", sorted(TREES), ids=str)
def test_imports_run_one_way(path):
    own = path.parts[0].removesuffix(".py")
    allowed = SHARED[: SHARED.index(own)] if own in SHARED else SHARED + STAGES[own]
    for name in imports(path):
        assert name[1] in (own, *allowed) if name[0] == "logit_report" else own in OWNERS.get(name[0], own).split(), (
            name
        )


def test_no_test_imports_another():
    for path in Path(__file__).parent.rglob("*.py"):
        found = (it.module for it in ast.walk(ast.parse(path.read_bytes())) if isinstance(it, ast.ImportFrom))
        assert [name for name in found if name and ".test_" in name] == [], path


def test_no_modules_import_each_other_in_a_circle():
    modules = {("logit_report", *path.with_suffix("").parts): path for path in TREES}
    graph = {
        module: {found for name in imports(path) for found in (name, name[:-1]) if found in modules}
        for module, path in modules.items()
    }
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(modules)


def test_pandas_is_imported_whole():
    """Two threads that first import it through one of its parts can deadlock."""
    assert [path for path in TREES for name in imports(path) if name[:2] == ("pandas", "util")] == []
