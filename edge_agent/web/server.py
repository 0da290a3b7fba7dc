"""Runs uvicorn in the page's thread."""

import asyncio
import ssl
import threading
import time
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from edge_agent.web.port import BACKLOG, Port

REQUESTS_PER_S, BURST = 200, 50  # a browser makes up to seven a second, and twenty as it loads


class Paced:
    """Makes requests wait their turn, so that a client in a tight loop cannot starve the pipeline."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._turn_at = app, 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        now = time.monotonic()
        self._turn_at = max(self._turn_at, now - BURST / REQUESTS_PER_S) + 1 / REQUESTS_PER_S
        await asyncio.sleep(self._turn_at - now)
        await self._app(scope, receive, send)


def serve(
    app: ASGIApp,
    port: Port,
    tls: ssl.SSLContext | None,
    tick: Callable[[], None],
    tick_s: float,
    stopping: threading.Event,
) -> None:
    """Until `stopping`. `tick` runs between requests, in the same thread."""
    config = uvicorn.Config(
        Paced(app),
        http="h11",
        ws="none",
        lifespan="off",
        backlog=BACKLOG,
        ssl_context_factory=(lambda _config, _default: tls) if tls else None,
        proxy_headers=False,
        server_header=False,
        log_config=None,
        log_level="error",  # its warnings are of what clients send, so a client could fill the log
        access_log=False,
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)

    async def keep_up() -> None:
        while not stopping.is_set():
            tick()
            await asyncio.sleep(tick_s)
        server.should_exit = True
        port.hang_up()

    async def both() -> None:
        await asyncio.gather(server.serve([port]), keep_up())

    asyncio.run(both())
