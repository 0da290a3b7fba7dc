"""Turns a model's readings into wear, and measures how they err."""

from collections.abc import Sequence

import numpy as np

from edge_agent.spreads import REACH_90
from edge_agent.types import Floats
from edge_agent.wear.growth import SignalError
from edge_agent.wear.model import Calibration
from trainer.force.blocks import Blocks, equal_lives
from trainer.force.coverage import worn_out
from trainer.force.growth import GrowthFit
from trainer.force.signal_error import CoilAwareLine, fit_misses
from trainer.stations import StationLife

_LEAST_SLOPE = 0.05
# Of a life's wear, by the number of lives. One or two have met too few coils to show how a model errs.
_LEAST_SPREAD = {1: 0.1, 2: 0.05}
_LEAST_SPREAD_OF_MANY = 0.01
# Where most lives were measured once, the signal has shaped the very labels that it is judged by.
_LEAST_SPREAD_UNCHECKED = 0.04


def response(readings: Sequence[Floats], labels: Sequence[Floats]) -> tuple[float, float, float]:
    """Offset and gain that make the readings unbiased at every wear, and the RMS error that is left.

    A regression is timid where the signal is weak. That would pull the tracker towards mid-life, so it is
    undone here, and shows as noise instead.
    """
    weight = equal_lives(labels)
    reading, wear = np.concatenate(readings), np.concatenate(labels)
    reading_mean, wear_mean = weight @ reading, weight @ wear
    wear_variance, reading_variance = weight @ (wear - wear_mean) ** 2, weight @ (reading - reading_mean) ** 2
    least = _LEAST_SLOPE * np.sqrt((reading_variance + 1e-30) / (wear_variance + 1e-30))
    slope = max(weight @ ((reading - reading_mean) * (wear - wear_mean)) / (wear_variance + 1e-30), least)
    offset = wear_mean - reading_mean / slope
    return float(offset), float(1 / slope), float(np.sqrt(weight @ (offset + reading / slope - wear) ** 2))


def unbiased(
    times: Sequence[Floats], readings: Sequence[Floats], labels: Sequence[Floats]
) -> tuple[float, float]:
    """The same offset and gain, from the readings' climb within each coil, as the tracker follows it."""
    offset, gain, _ = response(readings, labels)
    intercept, slope = CoilAwareLine(times, readings, labels).line.tolist()
    return (-intercept / slope, 1 / slope) if 0.5 < slope * gain < 2 else (offset, gain)


def calibrate(
    lives: Sequence[StationLife],
    blocks: Sequence[Blocks],
    readings: Sequence[Floats],
    line: tuple[float, float],
    grown: GrowthFit,
    wear_limit: float | None,
) -> Calibration:
    """`readings` are for each stroke, from models that did not see its life.

    `line` is the offset and the gain that take them to bent wear.
    """
    growth, (offset, gain) = grown.growth, line
    wear = grown.scale * np.concatenate(([-1000], np.linspace(0, 1, 21), [1000]))
    table = (grown.bent(wear) - offset) / gain

    evidence = [np.interp(each, table, wear) for each in readings]
    times = [block.at / growth.life_strokes for block in blocks]
    misses = [b.means(e) - y for b, e, y in zip(blocks, evidence, grown.labels, strict=True)]
    missed = fit_misses(times, misses)
    # A few extreme coils inflate a fitted spread. The interval is of 90 %, so that share sets its size.
    fitted = np.sqrt(missed.block_variance + missed.drift_spread**2 + missed.life_spread**2)
    size = np.clip(np.quantile(np.abs(np.concatenate(misses)), 0.9) / (REACH_90 * fitted), 0.4, 1)
    checked = sum(len(life.inspected_at) for life in lives) >= 2 * len(lives)
    of_many = _LEAST_SPREAD_OF_MANY if checked else _LEAST_SPREAD_UNCHECKED
    least = _LEAST_SPREAD.get(len(lives), of_many) * growth.wear_range
    error = SignalError(
        float(max(np.sqrt(np.mean([np.mean(np.diff(each) ** 2) / 2 for each in evidence])), 0.1 * least)),
        float(missed.block_variance * np.mean([t[-1] / len(t) for t in times])),
        float(max(size * missed.drift_spread, least)),
        missed.drift_lives,
        missed.steps_per_life,
        float(max(size * missed.life_spread, least / 2)),
    )
    reground_at = float(np.median([life.inspected_wear.max() for life in worn_out(lives)]))
    return Calibration(table, wear, growth, error, wear_limit or float(f"{reground_at:.3g}"))
