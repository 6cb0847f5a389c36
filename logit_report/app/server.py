"""Serving the page on this machine alone, for the length of a block."""

from __future__ import annotations

import logging
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from waitress.server import create_server

from .desk import UPLOAD_MEGABYTES, Desk
from .guards import LOOPBACK
from .routes import application

_THREADS = 12  # each visible tab keeps one waiting for news


@contextmanager
def serving(data: str | None, lang: str) -> Iterator[str]:
    """Yields the page's address. The socket and its threads end with the process."""
    listener = socket.create_server((LOOPBACK, 0))
    port, secret = listener.getsockname()[1], secrets.token_urlsafe(24)
    logging.getLogger("waitress").setLevel(logging.ERROR)
    with closing(Desk()) as desk:
        server = create_server(
            application(desk, port, secret),
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=UPLOAD_MEGABYTES * 1_000_000 + 1,
        )
        threading.Thread(target=server.run, daemon=True).start()
        yield f"http://{LOOPBACK}:{port}/{secret}/{desk.open_path(data, lang).id if data else ''}"
