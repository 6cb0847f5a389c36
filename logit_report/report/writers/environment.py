"""The Jinja2 set-up that the writers share, and the user's folder of templates."""

from __future__ import annotations

import base64
import mimetypes
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from ...core.errors import OptionError
from ..blocks import unknown

_PACKAGE = Path(__file__).parents[2]
# A wheel holds the templates inside the package, and a checkout beside it.
TEMPLATES = (_PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent) / "templates"


def check_folder(folder: Path) -> None:
    """Refuses a folder that would change nothing."""
    names = sorted(path.name for path in TEMPLATES.iterdir() if path.is_file())
    if not any((folder / name).is_file() for name in names):
        raise OptionError("page.no_templates", path=str(folder), names=names)


def environment(folder: Path | None, **settings: Any) -> Environment:
    """A template in `folder` replaces ours of the same name, which it can extend as `logit_report/NAME`."""
    ours = FileSystemLoader(TEMPLATES)
    if folder:
        check_folder(folder)
    templates = (SandboxedEnvironment if folder else Environment)(
        loader=ChoiceLoader([FileSystemLoader(folder), ours, PrefixLoader({"logit_report": ours})]) if folder else ours,
        undefined=StrictUndefined,
        optimized=False,  # a template is rendered once, and folding its constants takes longer than it saves
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **settings,
    )
    templates.filters["kind"] = lambda block: type(block).__name__
    templates.globals |= {"unknown": unknown, "embed": lambda name: _data_address(folder or TEMPLATES, name)}
    return templates


def asset(folder: Path | None, name: str) -> str:
    """A style sheet or script, as it stands."""
    return (folder / name if folder and (folder / name).is_file() else TEMPLATES / name).read_text(encoding="utf-8-sig")


def _data_address(folder: Path, name: str) -> str:
    """A file of the folder as a `data:` address, so that the page stays one file."""
    path = (folder / name).resolve()
    if not (path.is_relative_to(folder.resolve()) and path.is_file()):
        raise OptionError("page.not_embeddable", name=name, path=str(folder))
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
    return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


@contextmanager
def users_mistakes(folder: Path | None) -> Iterator[None]:
    """Turns a fault in the user's templates into a refusal that says where it is."""
    try:
        yield
    except (TemplateError, UnicodeDecodeError, RecursionError) as error:
        if folder is None:
            raise
        frames = [one for one in traceback.extract_tb(error.__traceback__) if Path(one.filename).is_relative_to(folder)]
        place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else str(folder)
        raise OptionError("page.bad_template", place=place, reason=f"{type(error).__name__}: {error}") from error
