"""The two scorings: the paper's, which knows how the life went, and the causal one, which does not."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from edge_agent.plain import Array
from edge_agent.types import Floats, Ints
from edge_agent.wear.estimators import Estimator
from trainer.force.baselines import counters, scaled_to_wear
from trainer.force.blocks import blocks_of
from trainer.force.coverage import TooFewInspections
from trainer.force.growth import GrowthFitter
from trainer.force.paper import blend_for, plain_estimators
from trainer.inspections import Inspections
from trainer.stations import StationLife

_KEPT_POINTS = 400  # of a curve, for its figure


@dataclass(frozen=True)
class Curve:
    """One estimate over one life."""

    strokes: Array
    values: Array
    rmse: float | None  # None: there is nothing to score against, and the values are an index

    @classmethod
    def of(cls, strokes: Ints, values: Floats, misses: Floats | None) -> "Curve":
        kept = np.linspace(0, len(strokes) - 1, min(len(strokes), _KEPT_POINTS)).astype(int)
        rmse = None if misses is None else float(np.sqrt(np.mean(misses**2)))
        return cls(strokes[kept] * 1.0, values[kept], rmse)


def inspection_edges(life: StationLife) -> Ints:
    """The positions among the life's strokes at which it was inspected. The paper's scoring needs two."""
    return np.unique(life.numbers.searchsorted(life.inspected_at).clip(max=len(life.numbers) - 1))


def joined_estimators(points: Floats, numbers: Ints, edges: Ints) -> Floats:
    """The plain estimators from the first edge to the last. Each starts afresh at an edge, from the value
    that it had reached there. (strokes, 3)"""
    joined = [np.zeros((1, 3))]
    for start, end in pairwise(edges):
        piece = plain_estimators(points[start : end + 1], numbers[start : end + 1] - numbers[start] + 1)
        joined.append(joined[-1][-1] + piece[1:])
    return np.concatenate(joined)


def paper_curves(life: StationLife, points: Floats, names: Sequence[Estimator]) -> dict[Estimator, Curve]:
    edges = inspection_edges(life)
    if len(edges) < 2:
        plain = plain_estimators(points, life.numbers)
        return {name: Curve.of(life.numbers, plain @ _weights(name, [plain]), None) for name in names}
    plain = joined_estimators(points, life.numbers, edges)
    return {name: _scaled_afterwards(life, plain @ _weights(name, [plain])) for name in names}


def linear_curve(life: StationLife) -> Curve | None:
    """The paper's baseline: the stroke count, scaled like its estimators."""
    edges = inspection_edges(life)
    if len(edges) < 2:
        return None
    return _scaled_afterwards(life, (life.numbers[edges[0] : edges[-1] + 1] - life.numbers[edges[0]]) * 1.0)


def causal_curves(
    life: StationLife,
    plain: Floats,
    others: Sequence[StationLife],
    others_plain: Sequence[Floats],
    names: Sequence[Estimator],
) -> dict[Estimator, Curve]:
    curves = {}
    for name in names:
        weights = _weights(name, others_plain)
        readings = [each @ weights for each in others_plain]
        curves[name] = _at_inspections(life, scaled_to_wear(others, readings, plain @ weights))
    return curves


def counter_curves(life: StationLife, others: Sequence[StationLife], table: Inspections) -> dict[str, Curve]:
    """The stroke counters of `trainer fit`. Where no wear curve fits the other lives, the straight line."""
    strokes = life.numbers * 1.0
    try:
        grown = GrowthFitter(others, [blocks_of(each).at for each in others], table).fit()
        estimates = counters(others, grown.growth, strokes)
    except TooFewInspections:
        estimates = {
            "straight line": scaled_to_wear(others, [each.numbers * 1.0 for each in others], strokes)
        }
    return {name: _at_inspections(life, values) for name, values in estimates.items()}


def _weights(name: Estimator, plain: Sequence[Floats]) -> Floats:
    return np.array(blend_for(name, plain).weights)


def _scaled_afterwards(life: StationLife, readings: Floats) -> Curve:
    """`readings` start at 0, which becomes the first inspection. Their highest becomes the highest one."""
    edges = inspection_edges(life)
    strokes = life.numbers[edges[0] : edges[-1] + 1]
    inspected_at, repeats = np.unique(life.inspected_at, return_inverse=True)
    wear = np.bincount(repeats, life.inspected_wear) / np.bincount(repeats)
    values = wear[0] + (wear.max() - wear[0]) * readings / (readings.max() or 1.0)
    return Curve.of(strokes, values, values - np.interp(strokes, inspected_at, wear))


def _at_inspections(life: StationLife, values: Floats) -> Curve:
    misses = np.interp(life.inspected_at, life.numbers, values) - life.inspected_wear
    return Curve.of(life.numbers, values, misses)
