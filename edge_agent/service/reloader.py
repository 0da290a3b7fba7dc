"""The thread that loads new bundles and limits. The pipeline only swaps them in, between two strokes."""

import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from edge_agent.errors import InputError
from edge_agent.service.config import Config
from edge_agent.service.inbox import Inbox, Order, Reloaded
from edge_agent.service.setups import Setups
from edge_agent.store.installed import Installed
from edge_agent.types import Signal

_RESTART_KEYS = ("press", "state_dir", "source", "camera", "mqtt", "outbox", "recordings", "web")


class Reloader:
    def __init__(self, config: Config, reread: Callable[[], Config], signal: Signal, inbox: Inbox) -> None:
        self._config, self._reread, self._signal, self._inbox = config, reread, signal, inbox
        self._orders: SimpleQueue[Order] = SimpleQueue()

    def request(self, order: Order) -> None:
        """Safe in a signal handler."""
        self._orders.put(order)

    def load(self, config: Config) -> Setups:
        return Setups(config, self._signal, Installed.read(config.state_dir))

    def run(self, setups: Setups, stopping: threading.Event) -> None:
        while not stopping.is_set():
            with suppress(Empty):
                reloaded = self._reload(self._orders.get(timeout=0.5), setups)
                setups = reloaded.setups or setups
                self._inbox.signal(reloaded)

    def _reload(self, order: Order, before: Setups) -> Reloaded:
        try:
            config = self._reread()
            setups = self.load(self._config.model_copy(update={"model": config.model, "tools": config.tools}))
            setups.refuse_mismatch(before)
        except (InputError, OSError) as error:
            return Reloaded(order, None, f"The reload was refused, and nothing has changed. {error}")
        notes = list(setups.notes)
        if waiting := [key for key in _RESTART_KEYS if getattr(config, key) != getattr(self._config, key)]:
            notes.append(f"The change to {', '.join(waiting)} needs a restart.")
        return Reloaded(order, setups, " ".join(notes))
