"""The page's addresses. A request names a study and an option, and never a path."""

from __future__ import annotations

import io
from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import quote

from flask import Blueprint, Flask, Response, abort, request, send_file
from werkzeug.exceptions import BadRequest, HTTPException

from ..core.errors import LogitReportError, OptionError, QuestionError
from ..i18n.messages import LANGUAGES, Message
from ..report.writers.environment import asset
from . import view
from .choices import Choices
from .desk import UPLOAD_MEGABYTES, Desk
from .guards import REPORT_POLICY, guard
from .jobs import Download
from .study import State, Study

_MEGABYTE = 1_000_000


def application(desk: Desk, port: int, secret: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = UPLOAD_MEGABYTES * _MEGABYTE
    guard(app, port, secret)
    app.register_blueprint(_opening(desk), url_prefix=f"/{secret}")
    app.register_blueprint(_working(desk), url_prefix=f"/{secret}/<string(length=8):key>")
    app.register_error_handler(LogitReportError, lambda error: _told(error.message, 422))
    app.register_error_handler(HTTPException, _turned_away)
    return app


def _opening(desk: Desk) -> Blueprint:
    routes = Blueprint("opening", __name__)

    @routes.get("/")
    def start() -> str:
        return view.start_page(list(desk.studies.values()), _language())

    @routes.get("/page.css")
    def style() -> Response:
        return Response(asset(None, "report.css") + asset(None, "app/page.css"), mimetype="text/css")

    @routes.get("/page.js")
    def script() -> Response:
        return Response(asset(None, "app/page.js"), mimetype="text/javascript")

    @routes.post("/open")
    def upload() -> dict[str, str]:
        return {"go": desk.open_upload(request.args["name"], request.stream, _language()).id}

    @routes.post("/open-example")
    def example() -> dict[str, str]:
        return {"go": desk.open_example(_language()).id}

    return routes


def _working(desk: Desk) -> Blueprint:
    routes = Blueprint("working", __name__)

    def study(key: str) -> Study:
        return desk.studies.get(key) or abort(404)

    def news(key: str) -> dict[str, Any]:
        return view.news(study(key), study(key).state, _language())

    @routes.get("")
    def page(key: str) -> str:
        return view.study_page(study(key), _language())

    @routes.get("/news")
    def wait(key: str) -> dict[str, Any]:
        seen = request.args.get("version", -1, int)
        return view.news(study(key), study(key).after(seen), _language(), seen)

    @routes.post("/change")
    def change(key: str) -> dict[str, Any]:
        study(key).change(partial(_edited, request.get_json()))
        return news(key)

    @routes.post("/cancel")
    def cancel(key: str) -> dict[str, Any]:
        study(key).cancel()
        return news(key)

    @routes.get("/choices")
    def save_choices(key: str) -> Response:
        task = study(key).state.task
        return _attachment(Download(f"{task.stem}.toml", task.choices.in_force(task.columns).as_toml().encode()))

    @routes.post("/choices")
    def open_choices(key: str) -> dict[str, Any]:
        if len(content := request.stream.read(_MEGABYTE + 1)) > _MEGABYTE:
            raise OptionError("app.too_large", limit=1)
        study(key).change(lambda state: state.task.choices.from_toml(content, request.args["name"]))
        return news(key)

    @routes.get("/model")
    def model(key: str) -> Response:
        path = study(key).state.task.model or abort(404)
        return _attachment(Download(path.name, path.read_bytes()))

    @routes.get("/<int:revision>/report")
    def report(key: str, revision: int) -> Response:
        result = study(key).state.result or abort(404)
        return Response(result.html, mimetype="text/html", headers={"Content-Security-Policy": REPORT_POLICY})

    @routes.get("/<int:revision>/download/<form>")
    def download(key: str, revision: int, form: str) -> Response:
        return _attachment(study(key).download(revision, form))

    @routes.post("/<int:revision>/use/<use>")
    def use_model(key: str, revision: int, use: str) -> dict[str, str]:
        return {"go": desk.open_for_model(request.args["name"], request.stream, study(key), revision, use).id}

    return routes


def _edited(change: Any, state: State) -> Choices:
    """A change tells of one field alone, so that two tabs do not undo each other's."""
    choices = state.task.choices
    words = change.get("words", []) if isinstance(change, Mapping) else None
    if not (isinstance(words, list) and all(isinstance(it, str) for it in words)):
        abort(400)
    word = next(iter(words), "")
    match change:
        case {"set": str(option), "column": str(column)}:
            return choices.saying(option, column, words, state.columns)
        case {"set": str(option), "step": int(step)} if step >= 0:
            return choices.setting(option, words, step)
        case {"tick": str(option), "word": str(ticked)}:
            return choices.ticking(option, ticked, bool(words))
        case {"role": str(column)}:
            return choices.with_role(column, word, state.decided("predictors"))
        case {"type": str(column)}:
            return choices.with_type(column, word)
        case {"question": True}:
            return choices.asking(next((it for it in choices.questions if it.name == word), None) or abort(400))
        case {"answer": int(at), "revision": int(revision)}:
            asked = state.refusal
            if not (isinstance(asked, QuestionError) and revision == state.revision and 0 <= at < len(asked.answers)):
                raise OptionError("app.not_current")
            return choices.answering(asked.answers[at])
        case {"again": True}:
            return choices
    raise BadRequest


def _language() -> str:
    spoken = (
        tag.partition("-")[0].lower() for tag in (request.args.get("lang", ""), *request.accept_languages.values())
    )
    return next((it for it in spoken if it in LANGUAGES), "en")


def _attachment(download: Download) -> Response:
    response = send_file(io.BytesIO(download.content), "application/octet-stream", True, download.name, max_age=None)
    response.headers["Cache-Control"] = "no-store"
    response.headers["File-Name"] = quote(download.name)  # for the script, which saves it
    return response


def _turned_away(error: HTTPException) -> Response:
    message = Message("app.too_large", limit=UPLOAD_MEGABYTES) if error.code == 413 else Message("app.wrong_address")
    return _told(message, error.code or 500)


def _told(message: Message, status: int) -> Response:
    return Response(message.text(_language()), status, mimetype="text/plain")
