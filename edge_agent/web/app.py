"""The addresses that the page answers. All handlers are coroutines, so they stay in the page's thread."""

import hashlib
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import TypeVar

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from edge_agent.news import PartNews, StrokeNews
from edge_agent.service.control import Submit
from edge_agent.web.commands import pass_on
from edge_agent.web.curve import describe_curve
from edge_agent.web.guard import Guard
from edge_agent.web.heard import Latest
from edge_agent.web.keys import Keys
from edge_agent.web.metrics import make_registry
from edge_agent.web.photo import describe_photo
from edge_agent.web.settings import WebSettings
from edge_agent.web.view import View

MOST_BODY_BYTES = 4096
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
Pictured = TypeVar("Pictured", StrokeNews, PartNews)


class _Once:
    """Makes an answer once for each value, however many browsers ask."""

    def __init__(self) -> None:
        self._key: Hashable = None
        self._body = b""

    def answer(self, key: Hashable, describe: Callable[[], object]) -> Response:
        if key != self._key:
            self._body, self._key = _encode(describe()), key
        return _json(self._body)

    def of_news(self, latest: Latest[Pictured] | None, describe: Callable[[Pictured], object]) -> Response:
        if latest is None:
            return _json(b"null")
        return self.answer(latest.news.message.id, partial(describe, latest.news))


def make_app(settings: WebSettings, keys: Keys, view: View, submit: Submit) -> ASGIApp:
    files = _static_files()
    # A browser that stays open through an upgrade loads the page anew when this changes.
    edition = hashlib.sha256(b"".join(content for content, _ in files.values())).hexdigest()[:12]
    registry = make_registry(view)
    curves, faults, photos, pasts = _Once(), _Once(), _Once(), _Once()

    async def file(request: Request) -> Response:
        content, kind = files[request.scope["path"]]
        return Response(content, media_type=kind)

    async def now(_: Request) -> Response:
        return _json(_encode(view.now() | {"edition": edition, "commands": settings.commands}))

    async def curve(_: Request) -> Response:
        return curves.of_news(view.stroke, describe_curve)

    async def fault(_: Request) -> Response:
        return faults.of_news(view.fault, describe_curve)

    async def photo(_: Request) -> Response:
        return photos.of_news(view.part, describe_photo)

    async def history(_: Request) -> Response:
        return pasts.answer(view.revision, view.past)

    async def command(request: Request) -> Response:
        if not settings.commands:
            return PlainTextResponse("Commands from the page are switched off.", 403)
        return await pass_on(request, view, submit)

    async def metrics(_: Request) -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    async def healthz(_: Request) -> Response:
        return PlainTextResponse("stuck\n", 503) if view.heard.stuck_s else PlainTextResponse("ok\n")

    routes = [
        *(Route(path, file) for path in files),
        *(Route(f"/api/{each.__name__}", each) for each in (now, curve, fault, photo, history)),
        Route("/api/command", command, methods=["POST"]),
        Route("/metrics", metrics),
        Route("/healthz", healthz),
    ]
    return Guard(
        Starlette(routes=routes, max_body_size=MOST_BODY_BYTES), settings, keys, {*files, "/healthz"}
    )


def _static_files() -> dict[str, tuple[bytes, str]]:
    """Read once, so that no request names a path on disk, and an upgrade cannot mix two editions."""
    paths = sorted(path for path in Path(__file__).with_name("static").iterdir() if path.suffix in _TYPES)
    return {
        f"/{path.name.removesuffix('index.html')}": (path.read_bytes(), _TYPES[path.suffix]) for path in paths
    }


def _encode(value: object) -> bytes:
    return to_json(value, inf_nan_mode="null")


def _json(body: bytes) -> Response:
    return Response(body, media_type="application/json")
