"""What the pipeline's thread and the publisher's thread tell each other."""

import logging
import socket
from collections import deque
from contextlib import suppress

from edge_agent.messages.reports import BrokerHealth
from edge_agent.messages.values import random_id

log = logging.getLogger(__name__)
_MOST_REPLIES = 200
_CONNECTION = ""  # the subject of a problem that is not one topic's


class Board:
    """Each attribute has one writer, which replaces its value whole."""

    def __init__(self, connects: int) -> None:
        self.retained: dict[str, bytes] = {}  # the newest message of each retained topic
        self.replies: deque[bytes] = deque(maxlen=_MOST_REPLIES)
        self.connects = connects  # ever sent, which is Sparkplug's bdSeq
        self.run = random_id()
        self.namesake: tuple[str, float] | None = None  # its box, and when it was last heard
        self.connected = False
        self.subscribers: bool | None = None
        self._problems: dict[str, str] = {}
        self._last_problem: str | None = None
        self.bell, self._button = socket.socketpair()
        self._button.setblocking(False)

    def retain(self, topic: str, payload: bytes) -> None:
        if self.retained.get(topic) != payload:
            self.retained = {**self.retained, topic: payload}

    def ring(self) -> None:
        """Wakes the publisher."""
        with suppress(BlockingIOError):
            self._button.send(b".")

    def report(self, problem: str | None, subject: str = _CONNECTION) -> None:
        """A problem is logged when it begins, not on each retry."""
        if problem == self._problems.get(subject):
            return
        others = {key: text for key, text in self._problems.items() if key != subject}
        self._problems = {**others, subject: problem} if problem else others
        if problem:
            self._last_problem = problem
            log.warning("%s", problem)

    def health(self) -> BrokerHealth:
        problems = self._problems
        return BrokerHealth(
            connected=self.connected,
            problem=problems.get(_CONNECTION) or " ".join(problems.values()) or None,
            last_problem=self._last_problem,
            subscribers=self.subscribers,
        )

    def close(self) -> None:
        self.bell.close()
        self._button.close()
