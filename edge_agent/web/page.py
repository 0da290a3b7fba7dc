"""The page's thread."""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from edge_agent.messages.page import PageHealth
from edge_agent.news import News
from edge_agent.web.settings import WebSettings


class Page:
    def __init__(
        self,
        settings: WebSettings,
        state_dir: Path,
        retained: Callable[[], Mapping[str, bytes]],
        submit: Callable[[bytes, Callable[[bytes], None]], None],
    ) -> None:
        """`retained` gives the newest state, health and alarms by topic. `submit` takes a command."""

    def hear(self, news: News) -> None:
        pass

    def run(self, stopping: threading.Event) -> None:
        pass

    def health(self) -> PageHealth:
        return PageHealth(url=None, problem=None)
