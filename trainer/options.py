"""The choices of `trainer fit`. A run keeps those that made it."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from edge_agent.wear.estimators import Estimator

FeatureTemplate: TypeAlias = Literal["statistical", "temporal", "spectral", "combined"]


@dataclass(frozen=True)
class FitOptions:
    method: Literal["auto", "pca", "ae"] = "auto"
    wear_limit: float | None = None
    new_wear: float | None = None  # None: from the inspections, or else see docs/training.md
    stations: tuple[str, ...] = ()
    seed: int = 0
    # The rest is for the paper's methods.
    estimator: Estimator = "combined"
    template: FeatureTemplate = "combined"
    segment: str | None = None  # None: see docs/training.md
    components: int = 2
    epochs: int = 300
