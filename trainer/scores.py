"""How a model did on tool lives, measured at their inspections."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from edge_agent.types import Floats
from edge_agent.wear.model import Calibration
from trainer.replay import WearCurve

_MANY_ANOMALIES = 0.1
_CLEAR_GAIN = 0.9  # of the counter's error; anything closer is within chance on a few lives


@dataclass(frozen=True)
class LifeScore:
    name: str
    curve: WearCurve
    inspected_at: Floats
    inspected_wear: Floats
    counters: dict[str, Floats] = field(default_factory=dict)  # wear at each of the curve's strokes
    paper: Floats | None = None

    def at_inspections(self, values: Floats) -> Floats:
        found: Floats = np.interp(self.inspected_at, self.curve.strokes, values)
        return found

    def error(self, values: Floats | None) -> float | None:
        """RMS, over the inspections at which there was a figure."""
        misses = self.at_inspections(values) - self.inspected_wear if values is not None else np.empty(0)
        misses = misses[np.isfinite(misses)]
        return math.sqrt(np.mean(misses**2)) if len(misses) else None

    @property
    def covered(self) -> int:
        """Inspections inside the interval. Their own error is not allowed for."""
        low, high = self.at_inspections(self.curve.low), self.at_inspections(self.curve.high)
        return int(((low <= self.inspected_wear) & (self.inspected_wear <= high)).sum())

    @property
    def withheld(self) -> int:
        return int(np.isnan(self.at_inspections(self.curve.value)).sum())


@dataclass(frozen=True)
class StationScore:
    station: str
    reads: str
    calibration: Calibration | None
    lives: tuple[LifeScore, ...]
    unseen: bool  # each life was scored by a model that had not been trained on it

    @property
    def error(self) -> float | None:
        return _mean(life.error(life.curve.value) for life in self.lives)

    @property
    def paper_error(self) -> float | None:
        return _mean(life.error(life.paper) for life in self.lives)

    @property
    def counter(self) -> tuple[str, float | None]:
        """The counter that did best, and its error."""
        errors = {
            name: _mean(life.error(life.counters[name]) for life in self.lives)
            for name in self.lives[0].counters
        }
        return min(errors.items(), key=lambda each: each[1] or math.inf, default=("", None))

    @property
    def beats_counter(self) -> bool | None:
        error, counter = self.error, self.counter[1]
        if not self.unseen or counter is None:
            return None
        return error is not None and error < _CLEAR_GAIN * counter

    @property
    def warning(self) -> str | None:
        faulty = [life.name for life in self.lives if life.curve.anomalous.mean() > _MANY_ANOMALIES]
        if not faulty:
            return None
        return (
            f"Over {_MANY_ANOMALIES:.0%} of the strokes of {', '.join(faulty)} are anomalous "
            "and were left out. "
            "Check that each recording is one life of one tool; `edge-agent replay` shows what is wrong."
        )

    @property
    def verdict(self) -> str:
        if self.calibration is None:
            return (
                "There were no inspections to train on, so this model gives a relative wear "
                "index and no wear value."
            )
        if not any(len(life.inspected_at) for life in self.lives):
            return "These lives have no inspections, so the wear is shown but could not be checked."
        if not self.unseen:
            return (
                "With one inspected life nothing could be validated: not the error on another life, not the "
                "interval, and not whether the signal beats a stroke counter. The errors "
                "shown are on the training "
                "life itself and flatter every method. The interval is set wide by rule. "
                "Record a second life."
            )
        if self.error is None:
            return "The signal does not fit this model, so it gave no wear value at any inspection."
        unit = self.calibration.growth.unit
        figures = (
            f"it is off by {self.error:.3g} {unit}, and counting strokes by {self.counter[1]:.3g} {unit}"
        )
        if self.beats_counter:
            return f"The signal beats a stroke counter. On lives that it had not seen, {figures}."
        return f"The signal does NOT clearly beat a stroke counter. On lives that it had not seen, {figures}."


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
