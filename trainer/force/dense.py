"""A network of dense layers in float, as a run stores it and before export quantizes it."""

from dataclasses import dataclass

import numpy as np

from edge_agent.plain import Array
from edge_agent.types import Floats
from edge_agent.wear.model import StationModel


@dataclass(frozen=True)
class Layer:
    weights: Array  # (inputs, outputs)
    bias: Array
    relu: bool = False


@dataclass(frozen=True)
class Dense:
    layers: tuple[Layer, ...]

    def __call__(self, inputs: Floats) -> Floats:
        for layer in self.layers:
            inputs = inputs @ layer.weights + layer.bias
            if layer.relu:
                inputs = np.maximum(inputs, 0)
        return inputs


@dataclass(frozen=True)
class Fitted:
    """One station's model, and in words what it reads."""

    model: StationModel
    network: Dense
    reads: str
