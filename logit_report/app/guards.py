"""Who may talk to the page, and what a browser may do with its answers. The data are patients'."""

from __future__ import annotations

import hmac

from flask import Flask, Response, abort, request

LOOPBACK = "127.0.0.1"
_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; frame-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# A report brings its own policy for what it may load. This denies it the page's origin, even in a tab of its own.
REPORT_POLICY = "sandbox allow-scripts; frame-ancestors 'self'"
_HEADERS = {
    "Content-Security-Policy": _PAGE_POLICY,
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def guard(app: Flask, port: int, secret: str) -> None:
    """The secret is the first part of every path. A cookie would go to any other server on this machine too."""
    host = f"{LOOPBACK}:{port}"

    @app.before_request
    def admit() -> None:
        offered = request.path.split("/")[1]
        origin = request.headers.get("Origin")
        if (
            request.headers.get("Host") != host  # another site's name may be made to resolve here
            or not hmac.compare_digest(offered.encode(), secret.encode())
            or (origin != f"http://{host}" and (origin is not None or request.method not in ("GET", "HEAD")))
        ):
            abort(403)

    @app.after_request
    def restrict(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response
