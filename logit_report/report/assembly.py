"""From a result and a layout to a document: the sections are chosen and built, and their contents numbered."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from ..core.errors import OptionError
from ..i18n.strings import visible
from .blocks import Block, Disclosure, Document, Figure, Section
from .layout import Layout, SectionSpec
from .places import Kind
from .presentation import Presentation
from .tables import Table
from .translator import Translator

R = TypeVar("R")


def build(results: R, layout: Layout[R], presentation: Presentation) -> Document:
    say = layout.translator(results, presentation)
    body, appendix = chosen_sections(layout, presentation.sections)
    opening = SectionSpec[R]("", lambda results, say: Section("", tuple(layout.opening(results, say))))
    builders = [partial(_built, spec, results, say) for spec in (opening, *body, *appendix)]
    drafts = [_draft(builder, say) for builder in builders]

    def numbered(sections: Sequence[Section | None]) -> list[Section]:
        numbering = _Numbering(say)
        folded = [one for one in sections[1 + len(body) :] if one]
        done = [numbering.section(one) for one in sections[: 1 + len(body)] if one]
        done += [numbering.appendix(folded)] if folded else []
        say.places.known = numbering.places
        return done

    sections = numbered([section for section, _ in drafts])
    if any(refers for _, refers in drafts):
        pairs = zip(builders, drafts, strict=True)
        sections = numbered([builder() if refers else section for builder, (section, refers) in pairs])
    return Document(
        presentation.lang,
        title=visible(presentation.title) if presentation.title else layout.title(results, say),
        subtitle=layout.subtitle(results, say),
        opening=sections[0].blocks,
        sections=tuple(sections[1:]),
        template=presentation.template,
    )


def summary(results: R, layout: Layout[R], presentation: Presentation) -> list[str]:
    """The few lines that a terminal shows."""
    say = layout.translator(results, presentation)
    say.places.known = {}
    return [line for line in layout.summary(results, say) if line]


def chosen_sections(layout: Layout[R], names: Sequence[str]) -> tuple[list[SectionSpec[R]], list[SectionSpec[R]]]:
    """Those of the body and those of the appendix. Call it before the fit, to refuse an unknown name early."""
    if unknown := [name for name in names if name not in layout.section_names]:
        raise OptionError("page.unknown_section", name=unknown[0], known=layout.section_names)

    def among(specs: Sequence[SectionSpec[R]]) -> list[SectionSpec[R]]:
        return [spec for name in dict.fromkeys(names) for spec in specs if spec.name == name]

    whole_appendix = not names or "appendix" in names
    return (
        among(layout.sections) if names else list(layout.sections),
        list(layout.appendix) if whole_appendix else among(layout.appendix),
    )


def _built(spec: SectionSpec[R], results: R, say: Translator) -> Section | None:
    section = spec.build(results, say)
    return section and replace(section, name=spec.name)


def _draft(builder: Callable[[], Section | None], say: Translator) -> tuple[Section | None, bool]:
    """The section, and whether it refers to a place in the document."""
    before = say.places.times_asked
    return builder(), say.places.times_asked > before


class _Numbering:
    """Numbers tables and figures in reading order, and notes where each one and each section is."""

    def __init__(self, say: Translator) -> None:
        self.places: dict[tuple[Kind, str], str] = {}
        self._say = say
        self._counts: Counter[Kind] = Counter()
        self._in_appendix = False

    def section(self, section: Section) -> Section:
        self._note("section", section.name, section.title)
        return replace(section, blocks=self._blocks(section.blocks))

    def appendix(self, sections: Iterable[Section]) -> Section:
        self._counts.clear()
        self._in_appendix = True
        title = self._note("section", "appendix", self._say("appendix.title"))
        folds = (Disclosure(one.title, one.blocks) for one in map(self.section, sections))
        return Section(title, tuple(folds), "appendix")

    def _blocks(self, blocks: Iterable[Block]) -> tuple[Block, ...]:
        return tuple(map(self._block, blocks))

    def _block(self, block: Block) -> Block:
        match block:
            case Disclosure():
                return replace(block, blocks=self._blocks(block.blocks))
            case Figure():
                return replace(block, number=self._next("figure", block.name))
            case Table():
                forest = block.forest and replace(block.forest, number=self._next("figure", block.forest.name))
                return replace(block, number=self._next("table", block.name), forest=forest)
        return block

    def _next(self, kind: Kind, name: str) -> str:
        self._counts[kind] += 1
        place = self._say(f"page.appendix_{kind}" if self._in_appendix else f"page.{kind}", number=self._counts[kind])
        return self._say("page.numbered", place=self._note(kind, name, place))

    def _note(self, kind: Kind, name: str, place: str) -> str:
        if (kind, name) in self.places:
            raise ValueError(f"two {kind}s are named {name!r}")
        self.places[kind, name] = place
        return place
