"""What the principal components of a life hold: their variance, and their likeness to hand-made features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge_agent.force.engineered import engineered_features
from edge_agent.force.views import Cleaned, View, summed
from edge_agent.plain import Array
from edge_agent.types import Floats, Ints
from trainer.force.views import Described
from trainer.study.reductions import principal_components

CORRELATED_COMPONENTS = 3
_COMPONENTS = 60


@dataclass(frozen=True)
class Structure:
    explained: Array  # the cumulative share of the variance, by component
    correlations: dict[str, Array]  # by engineered feature: |Pearson's r| by component, NaN where undefined


@dataclass(frozen=True)
class HandMade:
    values: dict[str, Array]


def engineered(strokes: Sequence[Floats], numbers: Ints, view: View) -> HandMade:
    curves = (summed(Cleaned.of(each).curves, view.channels) for each in strokes)
    rows = [
        engineered_features(curve, number, view.template, view.sample_rate_hz)
        for curve, number in zip(curves, numbers.tolist(), strict=True)
    ]
    return HandMade({name: np.array([row[name] for row in rows]) for name in rows[0]})


def structure_of(described: Described, life: int, hand_made: dict[str, Floats]) -> Structure:
    points, shares = principal_components(described, life, _COMPONENTS)
    correlations = {name: np.full(CORRELATED_COMPONENTS, np.nan) for name in hand_made}
    for name, values in hand_made.items():
        for i in range(min(CORRELATED_COMPONENTS, len(shares))):
            if np.ptp(values) > 0 and shares[i] > 1e-12:
                correlations[name][i] = abs(np.corrcoef(points[:, i], values)[0, 1])
    return Structure(shares.cumsum(), correlations)
