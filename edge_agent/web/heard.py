"""What the pipeline's thread leaves for the page's: references, each replaced whole."""

import time
from collections import deque
from typing import Generic, NamedTuple, TypeVar

from edge_agent.messages.reports import EventMessage
from edge_agent.news import News, PartNews, StrokeNews

STUCK_S = 10.0  # the pipeline goes round twice a second, with or without strokes
_MOST_EVENTS = 1000
T = TypeVar("T")


class Latest(NamedTuple, Generic[T]):
    news: T
    heard_at: float  # on the monotonic clock, since the box's and the tablet's may both be wrong
    interval_s: float | None  # since the one before

    @property
    def age_s(self) -> float:
        return time.monotonic() - self.heard_at


class Heard:
    def __init__(self) -> None:
        self.stroke: Latest[StrokeNews] | None = None
        self.fault: Latest[StrokeNews] | None = None  # at speed, a single bad stroke falls between two looks
        self.part: Latest[PartNews] | None = None
        self.events: deque[EventMessage] = deque(maxlen=_MOST_EVENTS)
        self.photos = 0
        self._pulse_at = time.monotonic()

    def take(self, news: News) -> None:
        if isinstance(news, StrokeNews):
            self.stroke = _after(self.stroke, news)
            if news.message.anomaly:
                self.fault = self.stroke
        elif isinstance(news, PartNews):
            self.part = _after(self.part, news)
            self.photos += 1
        else:
            self.events.append(news)

    def pulse(self) -> None:
        self._pulse_at = time.monotonic()

    @property
    def stuck_s(self) -> float | None:
        """None while the pipeline moves."""
        silent_s = time.monotonic() - self._pulse_at
        return silent_s if silent_s > STUCK_S else None


def _after(before: Latest[T] | None, news: T) -> Latest[T]:
    return Latest(news, time.monotonic(), before.age_s if before else None)
