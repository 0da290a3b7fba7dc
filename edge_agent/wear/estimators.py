"""The four wear estimators of Niemietz et al., as causal updates in constant memory.

With z the stroke's point in a reduced space (PCA, UMAP or an autoencoder):

    distance  |z - z of the first stroke|
    change    the running sum of |z - z of the stroke before|, averaged over 5 strokes
    variance  the running sum of the variance of `distance` over 20 strokes
    combined  the mean of `distance` and `change`, each divided by what it reached in training
"""

import math
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

Estimator: TypeAlias = Literal["distance", "change", "variance", "combined"]

CHANGE_WINDOW = 5
VARIANCE_WINDOW = 20
_HOLE = 4  # times the spacing of the strokes before


@dataclass
class EstimatorState:
    first: list[float] = field(default_factory=list)
    previous: list[float] = field(default_factory=list)
    changes: list[float] = field(default_factory=list)
    distances: list[float] = field(default_factory=list)
    spacing: int = 1
    change: float = 0.0
    variance: float = 0.0


@dataclass(frozen=True)
class Blend:
    """An estimator as the weights of the three plain ones, scaled so that a training life ends near 100."""

    name: Estimator
    weights: tuple[float, float, float]

    def of(self, plain: tuple[float, float, float]) -> float:
        return sum(weight * value for weight, value in zip(self.weights, plain, strict=True))


def update(state: EstimatorState, point: list[float], elapsed: int) -> tuple[float, float, float]:
    """Distance, change and variance after one more stroke, which stands for `elapsed` strokes.

    Across a hole in the record the sums run on at their recent pace, and the jump enters neither window.
    """
    state.first = state.first or point
    distance = math.dist(point, state.first)
    if state.changes and elapsed > _HOLE * state.spacing:
        state.distances = [each + distance - state.distances[-1] for each in state.distances]
    elif state.previous:
        state.changes = [*state.changes, math.dist(point, state.previous)][-CHANGE_WINDOW:]
    state.change += elapsed * sum(state.changes) / max(1, len(state.changes))
    state.previous, state.spacing = point, elapsed
    recent = state.distances = [*state.distances, distance][-VARIANCE_WINDOW:]
    mean = sum(recent) / len(recent)
    state.variance += elapsed * sum((each - mean) ** 2 for each in recent) / len(recent)
    return distance, state.change, state.variance


def blend(name: Estimator, reached: tuple[float, float, float]) -> Blend:
    """`reached` holds the plain estimators' values at the end of a typical life."""
    shares = {"distance": (1, 0, 0), "change": (0, 1, 0), "variance": (0, 0, 1), "combined": (0.5, 0.5, 0)}
    a, b, c = (100 * share / (end or 1.0) for share, end in zip(shares[name], reached, strict=True))
    return Blend(name, (a, b, c))
