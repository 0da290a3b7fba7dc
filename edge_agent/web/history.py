"""The wear of the latest lives, thinned so that a life of any length stays small."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import PositiveInt

from edge_agent.messages.reports import EventMessage, StateMessage
from edge_agent.messages.stroke import Wear

MOST_POINTS = 300
MOST_MARKS = 40
MOST_LIVES = 64  # of stations, so that a die which comes back still has its curve
_MOST_EVENTS = 30
_MARKED = ("inspection", "mounted", "recentred", "context", "gap", "teaching", "reloaded", "regrind_undone")


class Point(NamedTuple):
    at: int  # the stroke, or the photo where nothing counts strokes
    value: float | None
    low: float | None
    high: float | None
    wear_index: float | None


class Mark(NamedTuple):
    at: int
    kind: str
    message: str


@dataclass
class Trace:
    """One life of one station. It keeps the first point of each `stride` strokes, and the newest."""

    unit: str | None = None
    quantity: str | None = None
    by_photo: bool = False
    stride: PositiveInt = 1
    points: list[Point] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)

    def add(self, wear: Wear, photos: int) -> None:
        """`photos` are those since the last call that no stroke was counted for."""
        if wear.unit and (wear.unit, wear.quantity) != (self.unit, self.quantity):
            self.unit, self.quantity = wear.unit, wear.quantity
            self.points = [Point(each.at, None, None, None, each.wear_index) for each in self.points]
        if self.by_photo and wear.stroke:
            self.by_photo, self.stride, self.points, self.marks = False, 1, [], []
        self.by_photo |= photos > 0 and wear.stroke == 0
        at = self.end + photos if self.by_photo else wear.stroke
        while self.points and self.end >= at:  # a restore or an import can take the count back
            self.points.pop()
        if len(self.points) > 1 and self.end // self.stride == self.points[-2].at // self.stride:
            self.points.pop()
        self.points.append(Point(at, wear.value, wear.low, wear.high, wear.index))
        while len(self.points) > MOST_POINTS:
            self.stride *= 2
            firsts = {each.at // self.stride: each for each in reversed(self.points[:-1])}
            self.points = [*reversed(firsts.values()), self.points[-1]]

    def mark(self, mark: Mark) -> None:
        """The commonest kind makes room, so that a month of coils does not push out the inspections."""
        self.marks.append(mark)
        if len(self.marks) > MOST_MARKS:
            ((commonest, _),) = Counter(each.kind for each in self.marks).most_common(1)
            self.marks.remove(next(each for each in self.marks if each.kind == commonest))

    @property
    def end(self) -> int:
        return self.points[-1].at if self.points else 0


@dataclass
class History:
    traces: dict[str, Trace] = field(default_factory=dict)  # the longest unused first
    events: list[tuple[str, str, str]] = field(default_factory=list)  # time, kind and message

    def trace(self, wear: Wear) -> Trace:
        key = f"{wear.life}/{wear.station}"
        self.traces[key] = self.traces.pop(key, Trace())
        if len(self.traces) > MOST_LIVES:
            del self.traces[next(iter(self.traces))]
        return self.traces[key]

    def follow(self, state: StateMessage, photos: int) -> None:
        for wear in state.stations:
            self.trace(wear).add(wear, photos)

    def note(self, event: EventMessage, state: StateMessage) -> None:
        if event.kind != "command":  # its effect has an event of its own
            self.events = [*self.events, (event.time, event.kind, event.message)][-_MOST_EVENTS:]
        is_raised = event.kind == "alarm" and event.detail["active"] and not event.detail["acknowledged"]
        if event.life == state.life and (is_raised or event.kind in _MARKED):
            for wear in state.stations:
                if event.detail.get("station") in (None, wear.station):
                    trace = self.trace(wear)
                    # A station that was reground alone counts from another stroke than its tool.
                    at = trace.end if trace.by_photo else wear.stroke + event.stroke - state.stroke
                    trace.mark(Mark(at, event.kind, event.message))
