"""Follows the wear that photos show, knowing nothing of the force or of how a tool wears.

That keeps its errors apart from the force tracker's, so the two can be weighed against each other. It is a
bank of Kalman filters on level and slope, each for another length of life. The one that foresees best leads.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from edge_agent.wear.growth import Evidence

_LIVES_STROKES = (1e2, 3e2, 3e3, 3e4, 3e5, 3e6)
_SLOPE_SPREAD = 2.0  # in ranges a life: at the start, and of its wander over one life
_SCORE_KEPT = 0.98  # from photo to photo, so that run-in and steady wear can each have their filter
_GATE_SPREADS = 3.0  # a step that passed for a slope would be overshot
_LASTING_STRAYS = 5
_FEWEST_PHOTOS = 3  # a single one may be a stray
_BIAS_MARGIN = 1.5  # the bias was measured as a mean over stretches of life, and on the training strips
_STALE_SHARE = 0.25  # of the range: a spread beyond this tells nothing


@dataclass(frozen=True)
class PhotoScale:
    """What a vision model with ordered labels measures."""

    quantity: str
    unit: str
    lowest: float  # of its labels
    highest: float
    bias_spread: float  # the part of its error that more photos do not average away


class Line(NamedTuple):
    level: float
    slope: float  # a stroke
    level_variance: float
    covariance: float
    slope_variance: float
    wander: float  # what a stroke adds to the slope's variance
    weight: float = 1.0


class Difference(NamedTuple):
    """By how much the photos have read above the force, on average between two strokes."""

    mean: float
    first: int
    last: int


@dataclass
class PhotoTrend:
    stroke: int  # of the latest photo that was taken in
    lines: tuple[Line, ...]
    photos: int = 1
    strays: int = 0  # photos in a row that did not fit
    offset: float = 0.0  # to the latest inspection
    difference: Difference | None = None  # kept for the fusion; the trend never reads it


def follow(trend: PhotoTrend | None, photo: Evidence, stroke: int, scale: PhotoScale) -> PhotoTrend:
    """One stray photo is left out. Several in a row start afresh, as after a regrind that nobody told."""
    if trend is None:
        return _start(photo, stroke, scale)
    # Where nothing counts strokes, the photos stand in for them.
    lines = [_ahead(line, max(1, stroke - trend.stroke)) for line in trend.lines]
    level, variance = _blend(lines)
    if (photo.value - level) ** 2 > _GATE_SPREADS**2 * (variance + photo.variance):
        trend.strays += 1
        return _start(photo, stroke, scale) if trend.strays >= min(_LASTING_STRAYS, trend.photos) else trend
    lines = [_corrected(line, photo) for line in lines]
    total = sum(line.weight for line in lines)
    lines = [Line(*map(_short, line._replace(weight=line.weight / total))) for line in lines]
    return replace(
        trend, stroke=max(stroke, trend.stroke), lines=tuple(lines), photos=trend.photos + 1, strays=0
    )


def estimate(trend: PhotoTrend | None, stroke: int, scale: PhotoScale) -> Evidence | None:
    """The wear at `stroke`, or None where the photos are too few or too old to tell it."""
    if trend is None or trend.photos < _FEWEST_PHOTOS:
        return None
    level, variance = _blend([_ahead(line, max(0, stroke - trend.stroke)) for line in trend.lines])
    if variance > (_STALE_SHARE * (scale.highest - scale.lowest)) ** 2:
        return None
    return Evidence(max(0.0, level + trend.offset), variance + (_BIAS_MARGIN * scale.bias_spread) ** 2)


def _start(photo: Evidence, stroke: int, scale: PhotoScale) -> PhotoTrend:
    lines = []
    for life in _LIVES_STROKES:
        slope_variance = (_SLOPE_SPREAD * (scale.highest - scale.lowest) / life) ** 2
        share = 1 / len(_LIVES_STROKES)
        lines.append(Line(photo.value, 0, photo.variance, 0, slope_variance, slope_variance / life, share))
    return PhotoTrend(stroke, tuple(lines))


def _ahead(line: Line, strokes: int) -> Line:
    level, slope, level_variance, covariance, slope_variance, wander, weight = line
    return Line(
        level + slope * strokes,
        slope,
        level_variance + strokes * (2 * covariance + strokes * (slope_variance + strokes * wander / 3)),
        covariance + strokes * (slope_variance + strokes * wander / 2),
        slope_variance + strokes * wander,
        wander,
        weight,
    )


def _corrected(line: Line, photo: Evidence) -> Line:
    level, slope, level_variance, covariance, slope_variance, wander, weight = line
    surprise, variance = photo.value - level, level_variance + photo.variance
    likelihood = math.exp(-min(surprise**2 / variance, 50) / 2) / math.sqrt(variance)
    return Line(
        level + level_variance / variance * surprise,
        max(0.0, slope + covariance / variance * surprise),  # use does not sharpen a tool
        level_variance * photo.variance / variance,
        covariance * photo.variance / variance,
        max(0.0, slope_variance - covariance**2 / variance),
        wander,
        weight**_SCORE_KEPT * likelihood,
    )


def _blend(lines: list[Line]) -> tuple[float, float]:
    level = sum(line.weight * line.level for line in lines) / sum(line.weight for line in lines)
    return level, sum(line.weight * (line.level_variance + (line.level - level) ** 2) for line in lines)


def _short(number: float) -> float:
    """The state is stored with each stroke, so digits cost disk."""
    return float(f"{number:.7g}")
