"""The sample rate, from a time column and from what the user says."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from edge_agent.errors import InputError
from edge_agent.readers.headings import SECONDS, fold, split_heading
from edge_agent.types import Floats

_RATE_TOLERANCE = 0.002
_LONGEST_STEP_IN_SECONDS = 0.01  # read as milliseconds, a shorter step would mean over 100 kHz


@dataclass(frozen=True, slots=True)
class Clock:
    """A time column, in its own unit."""

    step: float
    longest_step: float  # rounded times make steps uneven; anything longer is a gap
    uncertainty: float  # of the step, relative
    unit_s: float | None  # None where the file does not say
    source: str = "the time column"
    time_of_day: bool = False  # so it starts again at midnight


def time_unit_s(path: Path, heading: str) -> float | None:
    unit = split_heading(heading)[1]
    if unit and fold(unit) not in SECONDS:
        raise InputError(f"{path}: the time column is in {unit!r}. Save it in s, ms or µs.")
    return SECONDS[fold(unit)] if unit else None


def epoch_date(first_time: float, clock: Clock | None) -> str | None:
    """The date, if the time column is Unix time."""
    time_s = first_time * (clock.unit_s or 1.0) if clock else 0.0
    return datetime.fromtimestamp(time_s, UTC).isoformat() if 1e9 < time_s < 3e9 else None


def measure_clock(path: Path, times: Floats, unit_s: float | None) -> Clock | None:
    """The clock of a file's first samples; None if they span no time."""
    steps = _steps(times)
    if np.count_nonzero(steps < 0) > 0.25 * len(steps):
        raise InputError(f"{path}: the time column runs backwards. Sort the rows by time.")
    steps = steps[steps >= 0]
    if not steps.any():
        return None
    usual = float(np.quantile(steps, 0.98, method="lower")) or float(steps[steps > 0].min())
    regular = steps[steps <= 1.5 * usual]
    return Clock(float(regular.mean()), 1.5 * usual, float(np.ptp(regular) / regular.sum()), unit_s)


def is_ramp(values: Floats) -> bool:
    """Whether an unnamed column rises as evenly as only a time or a row number does."""
    steps = _steps(values)
    if len(steps) < 3 or not (steps >= 0).all() or np.count_nonzero(steps) < max(3, len(steps) / 200):
        return False
    usual = np.median(steps[steps > 0])
    return bool(np.mean(steps <= 2.01 * usual) >= 0.98)


def counts_rows(values: Floats) -> bool:
    steps = _steps(values)
    return len(steps) >= 2 and bool((steps == 1).all())


def _steps(values: Floats) -> Floats:
    """Between neighbours that are both there."""
    steps = np.diff(np.where(np.isinf(values), np.nan, values))
    return steps[np.isfinite(steps)]


def agree(rate_hz: float, other_hz: float, uncertainty: float = 0.0) -> bool:
    return math.isclose(rate_hz, other_hz, rel_tol=_RATE_TOLERANCE + uncertainty)


def settle_rate(path: Path, stated_hz: float | None, clock: Clock | None) -> float:
    """The one rate that the user, the sidecar and the time column agree on."""
    if clock is None:
        if stated_hz is None:
            raise InputError(f"{path} does not say its sample rate. Give it with --sample-rate.")
        return stated_hz
    if stated_hz is not None:
        units_s = [clock.unit_s] if clock.unit_s else [1.0, 1e-3, 1e-6, 1e-9]
        if any(agree(stated_hz, 1 / (clock.step * unit_s), clock.uncertainty) for unit_s in units_s):
            return stated_hz
        raise InputError(
            f"{path}: the sample rate is given as {stated_hz:g} Hz, but {clock.source} "
            f"says {1 / (clock.step * units_s[0]):g} Hz. Correct the rate, or leave it out."
        )
    if clock.unit_s is None and clock.step >= _LONGEST_STEP_IN_SECONDS * (1 - _RATE_TOLERANCE):
        raise InputError(
            f"{path}: the time column advances by {clock.step:g} and has no unit. "
            "Head it 'time [s]' or 'time [ms]', or give --sample-rate."
        )
    if clock.uncertainty > 0.01:
        raise InputError(
            f"{path}: {clock.source} is too coarse or uneven to give the rate. Give --sample-rate."
        )
    # Files from one instrument must give one rate, so drop the digits that rounded times cannot vouch for.
    rate_hz = 1 / (clock.step * (clock.unit_s or 1.0))
    roundings = (float(f"{rate_hz:.{digits}g}") for digits in range(1, 11))
    return next(r for r in roundings if math.isclose(r, rate_hz, rel_tol=clock.uncertainty + 1e-8))
