"""Lets in only the page that the start-up link opened."""

import secrets

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

HOST = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; media-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The token leads every path. A cookie would go to every other port of this computer too.

    The `ticket` opens the page once. It is what a browser is started with, since other users can
    read a command line.
    """

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token
        self._hosts = {f"{name}:{port}" for name in (HOST, "localhost")}
        self.ticket = secrets.token_urlsafe(24)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._stop(scope) or self._app)(scope, receive, send)

    def _stop(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        own = f"http://{headers.get('host')}"
        origin = headers.get("origin", own if scope["method"] == "GET" else None)
        if headers.get("host") not in self._hosts or origin != own:
            return PlainTextResponse("Only the review page itself may ask this.", 403)
        given = scope["path"].removeprefix("/").partition("/")[0].encode()
        if secrets.compare_digest(given, self.ticket.encode()):
            self.ticket = secrets.token_urlsafe(24)
            return RedirectResponse(f"/{self._token}/")
        if not secrets.compare_digest(given, self._token.encode()):
            return PlainTextResponse("Open the link that `facialscore review` printed.", 403)
        return None
