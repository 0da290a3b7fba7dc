"""A trained force model: what a bundle holds, and what `step` is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from edge_agent.force.views import Cleaned, View, describe
from edge_agent.plain import Array
from edge_agent.types import Floats, Signal
from edge_agent.wear.estimators import Blend
from edge_agent.wear.growth import Growth, SignalError

Method: TypeAlias = Literal["auto", "pca", "ae"]
Network: TypeAlias = Callable[[Floats], Floats]  # (strokes, inputs) to (strokes, outputs)

INPUT_REACH = 8.0  # scaled inputs are held within this, so that one wild feature cannot swamp the rest


def scale_inputs(described: Floats, mean: Floats, scale: Floats) -> Floats:
    scaled = (described - mean) / scale
    scaled[np.isnan(scaled)] = 0  # a feature that has no value on this stroke
    return np.minimum(np.maximum(scaled, -INPUT_REACH), INPUT_REACH)


@dataclass(frozen=True)
class Calibration:
    """The wear that each of the model's readings stands for, as a table, and what the tracker needs."""

    readings: Array
    wear: Array
    growth: Growth
    error: SignalError
    default_limit: float

    def evidence(self, reading: float) -> float:
        return float(np.interp(reading, self.readings, self.wear))


@dataclass(frozen=True)
class StationModel:
    name: str
    channels: tuple[int, ...]
    window: tuple[float, float]
    views: tuple[View, ...]
    input_mean: Array  # centred and scaled in float, before the network's quantization
    input_scale: Array
    estimator: Blend | None  # None where the network's one output is the reading
    calibration: Calibration | None  # None without inspections

    def inputs(self, strokes: Sequence[Cleaned], sample_rate_hz: float) -> tuple[Floats, list[bool]]:
        """The network's inputs for cleaned strokes, and whether each is like those of the training."""
        parts, familiar = [], np.ones(len(strokes), dtype=bool)
        for view in self.views:
            described, shapes = describe(view, strokes, sample_rate_hz)
            parts.append(described)
            if view.known and shapes is not None:
                familiar &= view.known.misfit(shapes) <= view.known.max_misfit
        return scale_inputs(
            np.concatenate(parts, axis=1), self.input_mean, self.input_scale
        ), familiar.tolist()


@dataclass(frozen=True)
class ModelSpec:
    method: Method
    signal: Signal  # that it was trained on
    stations: tuple[StationModel, ...]


@dataclass(frozen=True)
class ForceModel:
    id: str
    spec: ModelSpec
    networks: Mapping[str, Network]  # by station
