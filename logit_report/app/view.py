"""The page's HTML. The script only puts it in place."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import Environment

from ..i18n import numbers
from ..i18n.messages import Message
from ..i18n.strings import shell
from ..report.writers.environment import environment
from .desk import UPLOAD_MEGABYTES
from .form import Form
from .jobs import FIGURE_FORMATS
from .study import State, Study
from .worker import JobError


def start_page(studies: Sequence[Study], lang: str) -> str:
    return _render("app/start.html.j2", lang, studies=studies)


def study_page(study: Study, lang: str) -> str:
    return _render("app/study.html.j2", lang, **_context(study, study.state, lang))


def news(study: Study, state: State, lang: str, seen: int = -1) -> dict[str, Any]:
    """The progress, and the page's body unless the tab has seen this version."""
    html = _render("app/work.html.j2", lang, **_context(study, state, lang)) if state.version != seen else None
    share = state.progress.share if state.progress else None
    return {"version": state.version, "html": html, "progress": _progress(state, lang), "share": share}


def _progress(state: State, lang: str) -> str:
    return f"{state.progress.message.text(lang)}…" if state.progress else ""


def _context(study: Study, state: State, lang: str) -> dict[str, Any]:
    form = Form(state, lang)
    return {
        "study": study,
        "state": state,
        "form": form,
        "progress": _progress(state, lang),
        "interrupted": isinstance(state.refusal, JobError),
        "figure_formats": FIGURE_FORMATS,
        "questions": [
            (it, Message(f"app_question.{it.name}").text(lang), Message(f"app_about.{it.name}").text(lang))
            for it in form.choices.questions
        ],
    }


def _render(template: str, lang: str, **context: Any) -> str:
    def say(key: str, **values: Any) -> str:
        return Message(key, **values).text(lang)

    return _templates().get_template(template).render(lang=lang, say=say, limit=UPLOAD_MEGABYTES, **context)


@cache
def _templates() -> Environment:
    templates = environment(None, autoescape=True, auto_reload=False)
    templates.filters |= {"shell": shell, "count": numbers.count}
    return templates
