"""When each stroke's frame is due, and whose part is then in view. It has no clock or thread."""

import math
from bisect import bisect_left
from collections import deque
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from edge_agent.cameras.base import CameraSettings
from edge_agent.force.clean import clean
from edge_agent.types import Cut, Stroke

_KEPT = 4096
_PAUSE = 1.5  # times the period before; a longer one may hide a stroke
_STANDSTILL_S = 2.0
_NEWS_JITTER_S = 0.6  # strokes are told in bursts, so a forecast reaches this much further
_time_of = attrgetter("time_s")


@dataclass(slots=True)
class Moment:
    time_s: float  # at which the frame is due
    cut_s: float
    heard_s: float
    stroke: Cut  # that has just been made
    part: Cut | None  # the stroke whose part is in view; None where that is not certain
    period_s: float  # since the cut before, however long
    runs_on: bool  # at a steady pace from the stroke before
    reach_s: float  # how far from `time_s` its frame may be
    taken: bool = False


def cut_time_s(stroke: Stroke, sample_rate_hz: float) -> float:
    """Of the peak of the summed force."""
    return stroke.time_s + int(clean(np.nan_to_num(stroke.samples)).sum(axis=0).argmax()) / sample_rate_hz


class Moments:
    def __init__(self, settings: CameraSettings) -> None:
        self._settings = settings
        self._moments: list[Moment] = []
        self._strip: deque[Cut] = deque(maxlen=settings.delay_strokes + 1)  # from the camera to the punch
        self._interrupted = False
        self.restart: Moment | None = None  # the latest first stroke after a standstill

    @property
    def last(self) -> Moment | None:
        return self._moments[-1] if self._moments else None

    def interrupt(self) -> None:
        """Strokes may have gone unseen."""
        self._interrupted = True
        if self.last and not self.last.runs_on:  # so nothing tells how near the next stroke was
            self.last.part = None

    def add(self, stroke: Cut, cut_s: float, now_s: float, *, after_stop: bool, sure: bool = True) -> None:
        """It is not `sure` where `cut_s` may be off, or the stroke may have made no part."""
        settings, last = self._settings, self.last
        unbroken = last is not None and not self._interrupted and stroke.seq == last.stroke.seq + 1
        sure &= unbroken or not (last or self._interrupted)
        period_s = cut_s - last.cut_s if last else math.inf
        runs_on = bool(last and unbroken and not after_stop and 0 < period_s < _PAUSE * last.period_s)
        follows = (
            last and Cut(stroke.seq, last.stroke.tool, last.stroke.life, last.stroke.stroke + 1) == stroke
        )
        # In a stop the strip may be inched or pulled, so nobody knows which parts are on their way.
        if not (runs_on and follows and sure):
            self._strip.clear()
        if sure:
            self._strip.append(stroke)
        part = self._strip[0] if len(self._strip) > settings.delay_strokes else None
        time_s = cut_s + settings.delay_ms / 1000
        if runs_on:
            time_s += period_s * settings.delay_deg / 360
        elif settings.delay_deg:
            part = None
        if last and time_s <= last.time_s:
            time_s, part = last.time_s, None
        periods_s = [period_s, *([last.period_s] if last else [])]
        reach_s = min(settings.tolerance_ms / 1000, max(0.0, min(periods_s) / 4))
        self._moments.append(Moment(time_s, cut_s, now_s, stroke, part, period_s, runs_on, reach_s))
        if last:
            last.reach_s = min(last.reach_s, max(0.0, period_s / 4))
        if unbroken and not runs_on and period_s > _STANDSTILL_S:
            self.restart = self.last
        self._interrupted = False
        if len(self._moments) > 2 * _KEPT:
            del self._moments[:_KEPT]

    def nearest(self, time_s: float) -> Moment | None:
        after = bisect_left(self._moments, time_s, key=_time_of)
        around = self._moments[max(0, after - 1) : after + 1]
        return min(around, key=lambda moment: abs(moment.time_s - time_s), default=None)

    def forecast(self, now_s: float) -> list[tuple[int, float]]:
        """The seq and time of the moments to come: those known, and those due if the press runs on."""
        known = self._moments[bisect_left(self._moments, now_s, key=_time_of) :]
        coming = [(moment.stroke.seq, moment.time_s) for moment in known]
        if (last := self.last) and last.runs_on:
            periods_s = [moment.period_s for moment in self._moments[-4:] if moment.runs_on]
            period_s = sum(periods_s) / len(periods_s)
            ahead = min(_KEPT, int((last.heard_s + _NEWS_JITTER_S - last.time_s) / period_s) + 2)
            coming += [(last.stroke.seq + n, last.time_s + n * period_s) for n in range(1, ahead + 1)]
        return coming

    def distance_s(self, time_s: float) -> float:
        """To the nearest moment, known or expected."""
        if (near := self.nearest(time_s)) is None:
            return math.inf
        offset_s = time_s - near.time_s
        if (
            near is self.last
            and near.runs_on
            and 0 < offset_s < near.heard_s - near.cut_s + 3 * near.period_s
        ):
            return abs(math.remainder(offset_s, near.period_s))
        return abs(offset_s)
