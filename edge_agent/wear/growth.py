"""What training has learned of how a tool wears, and of how far its signal can be trusted."""

from dataclasses import dataclass

import numpy as np

from edge_agent.plain import Array
from edge_agent.types import Floats

_MICROMETRES = {"um": 1.0, "mm": 1000.0}


@dataclass(frozen=True)
class Growth:
    """Wear against age, where age 1 is the end of a typical life. Spreads are standard deviations."""

    quantity: str
    unit: str
    ages: Array
    wear: Array  # rises strictly
    life_strokes: float  # of a typical life
    rate_spread: float  # of the log wear rate from life to life
    new_spread: float  # of the wear of a freshly ground tool
    path_spread: float  # how far a tool strays from the curve in one life
    inspection_spread: float
    steady_from: float  # the wear at which each stage begins
    accelerated_from: float | None

    def wear_at(self, age: Floats) -> Floats:
        wear: Floats = np.interp(age, self.ages, self.wear)
        return wear

    def age_at(self, wear: Floats) -> Floats:
        age: Floats = np.interp(wear, self.wear, self.ages)
        return age

    @property
    def wear_range(self) -> float:
        """What a typical life adds."""
        return float(np.interp(1.0, self.ages, self.wear) - self.wear[0])


@dataclass(frozen=True)
class SignalError:
    """How a model's evidence misses the true wear on lives that it was not trained on."""

    stroke_spread: float  # from one stroke to the next
    noise_density: float  # the variance of a mean over time, times that time in lives
    drift_spread: float  # slow, as from coil to coil
    drift_lives: float  # its correlation time within a coil
    steps_per_life: float  # how often it is drawn afresh, as by a new coil
    life_spread: float  # fixed for a life, as from mounting


@dataclass(frozen=True)
class Evidence:
    """One reading of a station's wear, from any sensor or a person."""

    value: float
    variance: float


def convert(wear: float, unit: str | None, to_unit: str) -> float | None:
    """None where one is a length and the other is not."""
    if unit == to_unit:
        return wear
    both_lengths = unit in _MICROMETRES and to_unit in _MICROMETRES
    return wear * _MICROMETRES[str(unit)] / _MICROMETRES[to_unit] if both_lengths else None
