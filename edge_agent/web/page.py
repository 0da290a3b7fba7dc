"""The page's thread. It loads the web server only when the first client knocks."""

import logging
import selectors
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.messages.page import PageHealth
from edge_agent.news import News
from edge_agent.service.control import Submit
from edge_agent.web.heard import Heard
from edge_agent.web.history_file import HistoryFile
from edge_agent.web.keys import Keys
from edge_agent.web.port import Port, listen, url_of
from edge_agent.web.settings import WebSettings
from edge_agent.web.view import View

log = logging.getLogger(__name__)
TICK_S = 0.25
RETRY_S = 2.0
SAVE_S = 600.0  # seldom, to spare the box's flash


class Page:
    def __init__(
        self,
        settings: WebSettings,
        state_dir: Path,
        retained: Callable[[], Mapping[str, bytes]],
        submit: Submit,
    ) -> None:
        """`retained` gives the newest state, health and alarms by topic. `submit` takes a command."""
        self._settings, self._state_dir, self._retained, self._submit = settings, state_dir, retained, submit
        self._heard, self._keys = Heard(), Keys(settings)
        self._health = PageHealth(url=None, problem=None)
        self._port: Port | None = None
        self._open_at, self._save_at = 0.0, time.monotonic() + SAVE_S

    def hear(self, news: News) -> None:
        self._heard.take(news)

    def health(self) -> PageHealth:
        """The pipeline asks on each of its rounds of upkeep, which shows that it still moves."""
        self._heard.pulse()
        return self._health

    def run(self, stopping: threading.Event) -> None:
        file = HistoryFile(self._state_dir)
        view = View(self._heard, self._retained, file.history)

        def tick() -> None:
            view.refresh()
            if (now := time.monotonic()) >= self._open_at:
                self._open_at = now + RETRY_S
                self._open(file.problem)
            if now >= self._save_at:
                self._save_at = now + SAVE_S
                file.save()

        try:
            while not stopping.is_set():
                tick()
                if self._port and _has_client(self._port):
                    from edge_agent.web.app import make_app
                    from edge_agent.web.server import serve

                    app = make_app(self._settings, self._keys, view, self._submit)
                    serve(app, self._port, self._keys.tls, tick, TICK_S, stopping)
                stopping.wait(TICK_S)
        finally:
            if self._port:
                self._port.close()
        view.refresh()
        file.save()

    def _open(self, problem: str | None) -> None:
        url = self._health.url
        try:
            self._keys.read()
            if self._port is None:
                self._port = listen(self._settings)
                url = url_of(self._settings, self._port)
                log.info("The page is at %s", url)
        except InputError as error:
            problem = str(error)
        if problem and problem != self._health.problem:
            log.warning("%s", problem)
        self._health = PageHealth(url=url, problem=problem)


def _has_client(port: Port) -> bool:
    with selectors.PollSelector() as selector:
        selector.register(port, selectors.EVENT_READ)
        return bool(selector.select(0))
