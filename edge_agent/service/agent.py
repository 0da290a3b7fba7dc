"""Starts and stops the agent's threads. One that dies ends the process."""

import logging
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial

from threadpoolctl import threadpool_limits

from edge_agent.errors import InputError
from edge_agent.messages.requests import is_reload
from edge_agent.messages.topics import STATUS
from edge_agent.mqtt.board import Board
from edge_agent.mqtt.dialect import Dialect, JsonTopics, status_payload
from edge_agent.mqtt.publisher import GOODBYE_S, Publisher
from edge_agent.mqtt.settings import MqttSettings
from edge_agent.service.bookmark import read_bookmark
from edge_agent.service.clock import Clock
from edge_agent.service.config import Config
from edge_agent.service.control import serve_commands
from edge_agent.service.inbox import Inbox, Order, SourceEnded, Stop
from edge_agent.service.reloader import Reloader
from edge_agent.service.worker import CONNECTS, Worker
from edge_agent.sources.base import Start, source_class
from edge_agent.store.store import Store

log = logging.getLogger(__name__)
_SYNC_S = 0.75  # with the time that a flush takes, a power cut loses at most a second
_LISTENER_S = 2.5  # for each to finish its work at a stop
_SWITCH_INTERVAL_S = 0.0005  # Python's 5 ms would let one busy thread delay every message


class Agent:
    def __init__(
        self, config: Config, clock: Clock | None = None, reread: Callable[[], Config] | None = None
    ) -> None:
        """`reread` gives the config as it is at a reload."""
        self._config, self._clock = config, clock or Clock()
        self._source = source_class(config.source.kind)(config.source)
        self._inbox = Inbox()
        self._reloader = Reloader(config, reread or (lambda: config), self._source.signal, self._inbox)
        self._stopping = threading.Event()

    def stop(self) -> None:
        """From any thread or a signal handler."""
        self._inbox.signal(Stop())

    def reload(self) -> None:
        """From any thread or a signal handler."""
        self._reloader.request(Order(b"", "signal", False, lambda _reply: None))

    def run(self) -> None:
        config, clock = self._config, self._clock
        sys.setswitchinterval(_SWITCH_INTERVAL_S)
        with ExitStack() as running:
            running.enter_context(threadpool_limits(1))
            store = running.enter_context(closing(Store(config.state_dir, config.outbox)))
            board = running.enter_context(closing(Board(int(store.get(CONNECTS) or 0))))
            board.retain(STATUS, status_payload(config.press, online=True))
            publisher = config.mqtt and self._publisher(config.mqtt, store, board)
            last = read_bookmark(store, config)
            setups = self._reloader.load(config)
            for note in setups.notes:
                log.info("%s", note)
            worker = Worker(config, self._source, setups, store, board, clock, last, self._inbox)
            if publisher:
                running.callback(self._spawn("publisher", publisher.run).join, GOODBYE_S + 0.5)
                running.callback(publisher.stop)
            else:
                log.warning("The config has no [mqtt] table, so messages stay in the outbox.")
            running.enter_context(serve_commands(config.state_dir, self._order_from_cli))
            running.callback(self._spawn("sync", lambda: self._keep_synced(store)).join)
            for name, listener in worker.listeners.items():
                running.callback(self._spawn(name, partial(listener.run, self._stopping)).join, _LISTENER_S)
            running.callback(self._stopping.set)
            downtime = last.downtime(clock) if last else None
            start = Start(last.position if last else None, downtime, clock.now, self._stopping)
            self._spawn("reloader", lambda: self._reloader.run(setups, self._stopping))
            self._spawn("source", lambda: self._measure(start))
            if error := worker.run():
                raise error

    def _publisher(self, settings: MqttSettings, store: Store, board: Board) -> Publisher:
        def on_command(payload: bytes, retained: bool) -> None:
            self._inbox.order(Order(payload, "mqtt", retained, board.replies.append))

        press = self._config.press
        dialect: Dialect = JsonTopics(press)
        if settings.sparkplug:
            from edge_agent.mqtt.sparkplug import Sparkplug  # protobuf is loaded only where it is used

            dialect = Sparkplug(press, settings.sparkplug, self._source.signal.channels, board)
        return Publisher(press, settings, store, board, dialect, on_command)

    def _order_from_cli(self, payload: bytes, answer: Callable[[bytes], None]) -> None:
        submit = self._reloader.request if is_reload(payload) else self._inbox.order
        submit(Order(payload, "cli", False, answer))

    def _measure(self, start: Start) -> None:
        try:
            self._inbox.feed(self._source.measure(start), self._stopping)
        except InputError as error:
            log.error("%s", error)
            self._inbox.signal(SourceEnded(error))
        else:
            self._inbox.signal(SourceEnded())

    def _keep_synced(self, store: Store) -> None:
        while not self._stopping.wait(_SYNC_S):
            store.sync()

    def _spawn(self, name: str, work: Callable[[], None]) -> threading.Thread:
        def guarded() -> None:
            try:
                work()
            except BaseException as error:
                self._inbox.signal(Stop(error))

        thread = threading.Thread(target=guarded, name=name, daemon=True)
        thread.start()
        return thread
