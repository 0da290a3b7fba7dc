"""What the pipeline's thread tells the camera, the recorder and the page, once it is committed."""

import threading
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from edge_agent.messages.part import PartMessage
from edge_agent.messages.reports import EventMessage
from edge_agent.messages.stroke import StrokeMessage
from edge_agent.pipeline import Setup
from edge_agent.types import Pixels, Stroke
from edge_agent.watch.envelope import Envelope


@dataclass(frozen=True, slots=True)
class StrokeNews:
    message: StrokeMessage
    stroke: Stroke  # as measured, with its time on the agent's own timeline
    setup: Setup
    envelopes: dict[int, tuple[Envelope, float]]  # each watched channel's, with its usual peak


@dataclass(frozen=True, slots=True)
class PartNews:
    message: PartMessage
    pixels: Pixels  # the whole frame


News: TypeAlias = StrokeNews | PartNews | EventMessage


class Listener(Protocol):
    def hear(self, news: News) -> None:
        """Called in the pipeline's thread, so it never waits and does next to nothing."""

    def run(self, stopping: threading.Event) -> None:
        """Has a thread of its own, and returns within two seconds of `stopping`."""
