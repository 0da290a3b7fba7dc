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
    from_new: bool
    unseen: bool = True  # the model was not trained on it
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
    assumed_new_wear: float | None = None  # where neither the user nor the data told it

    @property
    def unseen(self) -> bool:
        return any(life.unseen for life in self.lives)

    @property
    def _scored(self) -> list[LifeScore]:
        """A life that its model was trained on counts only where there is no other."""
        return [life for life in self.lives if life.unseen or not self.unseen]

    @property
    def error(self) -> float | None:
        return _mean(life.error(life.curve.value) for life in self._scored)

    @property
    def paper_error(self) -> float | None:
        return _mean(life.error(life.paper) for life in self._scored)

    @property
    def counter(self) -> tuple[str, float | None]:
        """Of the counters that every life from new has, the one that did best, and its error."""
        counted = [life for life in self._scored if life.counters]
        errors = {
            name: _mean(life.error(life.counters[name]) for life in counted)
            for name in min((life.counters for life in counted), key=len, default={})
        }
        return min(errors.items(), key=lambda each: each[1] or math.inf, default=("", None))

    @property
    def _error_beside_counter(self) -> float | None:
        return _mean(life.error(life.curve.value) for life in self._scored if life.counters)

    @property
    def beats_counter(self) -> bool | None:
        error, counter = self._error_beside_counter, self.counter[1]
        if not self.unseen or counter is None:
            return None
        return error is not None and error < _CLEAR_GAIN * counter

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.calibration and self.assumed_new_wear is not None:
            notes.append(
                f"Nothing shows the wear of a new tool, so it is taken as {self.assumed_new_wear:.3g} "
                f"{self.calibration.growth.unit}. If that is wrong, the figures of a young tool are wrong "
                "by as much, and neither the errors nor the interval show it. Give --new-wear."
            )
        if joined := [life.name for life in self.lives if not life.from_new]:
            notes.append(
                f"The tool's age at the start of {', '.join(joined)} is unknown, so a stroke counter and "
                "the paper's method have no figure there."
            )
        if self.unseen and (needed := [life.name for life in self.lives if not life.unseen]):
            notes.append(
                f"No model could be fitted without {', '.join(needed)}, so the error shown there is that "
                "of training, and is not in the mean."
            )
        return notes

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
                "No life could be left out, so nothing could be validated: not the error on another life, "
                "not the interval, and not whether the signal beats a stroke counter. The errors shown are "
                "on the training lives themselves and flatter every method. The interval is set wide by "
                "rule. Record another life."
            )
        if self.error is None:
            return "The signal does not fit this model, so it gave no wear value at any inspection."
        unit, error, counter = self.calibration.growth.unit, self._error_beside_counter, self.counter[1]
        if error is None or counter is None:
            return f"On lives that it had not seen, the signal is off by {self.error:.3g} {unit}."
        lives = "lives" if all(life.from_new for life in self.lives) else "lives from a regrind"
        return (
            f"The signal {'beats' if self.beats_counter else 'does NOT clearly beat'} a stroke counter. "
            f"On {lives} that it had not seen, it is off by {error:.3g} {unit}, and counting strokes by "
            f"{counter:.3g} {unit}."
        )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
