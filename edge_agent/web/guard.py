"""Decides who gets an answer, and tells browsers to keep other sites away from it."""

import ipaddress
import re
import socket
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from edge_agent.web.keys import Keys
from edge_agent.web.settings import WebSettings

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "x-frame-options": "DENY",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}
_HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9_.-]+))(?::\d+)?")


class Guard:
    """`public` are the paths that tell nothing of the press, and so need no token."""

    def __init__(self, app: ASGIApp, settings: WebSettings, keys: Keys, public: Collection[str]) -> None:
        self._app, self._keys, self._public = app, keys, public
        self._names = {"localhost", *settings.names}
        if not settings.is_local:
            box = socket.gethostname().lower()
            self._names |= {box, f"{box}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._is_own(host):
            return PlainTextResponse("This is not a name of the box. Add it to web.names.", 421)
        origin = headers.get("origin")
        is_foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
        is_foreign |= headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        is_followed_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        if is_foreign and not (is_followed_link and scope["path"] == "/"):
            return PlainTextResponse("Another site may not use this page.", 403)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        offered = token.encode("latin-1") if scheme.lower() == "bearer" else b""
        if scope["path"] not in self._public and not self._keys.admits(offered):
            return PlainTextResponse("The token is missing or wrong.", 401, {"www-authenticate": "Bearer"})
        return None

    def _is_own(self, host: str) -> bool:
        """Another site can point its name at the box (DNS rebinding), but its name is no address."""
        if (found := _HOST.fullmatch(host)) is None:
            return False
        try:
            ipaddress.ip_address(found["v6"] or found["name"])
        except ValueError:
            return found["name"] in self._names
        return True
