"""From the network's logits to a label with its confidence, and to a wear value with its interval."""

from dataclasses import dataclass

import numpy as np

from edge_agent.spreads import REACH_90
from edge_agent.types import Floats, Sighting


def softmax(logits: Floats, temperature: float) -> Floats:
    weights = np.exp((logits - logits.max(axis=-1, keepdims=True)) / temperature)
    chances: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return chances


@dataclass(frozen=True)
class Gauge:
    """For ordered labels: value = sum(p * values), and spread² = floor² + gain * variance under p."""

    values: tuple[float, ...]
    temperature: float = 1.0
    floor: float = 0.0
    gain: float = 1.0

    def read(self, logits: Floats) -> tuple[Floats, Floats]:
        """`logits` is (parts, views, labels). Views that disagree widen the spread."""
        chances, values = softmax(logits, self.temperature).mean(axis=1), np.array(self.values)
        value = chances @ values
        variance = (chances * (values - value[:, None]) ** 2).sum(axis=1)
        return value, np.sqrt(self.floor**2 + self.gain * variance)


@dataclass(frozen=True)
class Readout:
    temperature: float
    gauge: Gauge | None

    def sighting(self, logits: Floats, labels: tuple[str, ...]) -> Sighting:
        """`logits` is (views, labels). Views of one part share its errors, so more do not add certainty."""
        chances = softmax(logits, self.temperature).mean(axis=0)
        label, confidence = labels[int(chances.argmax())], float(chances.max())
        if self.gauge is None:
            return Sighting(label, confidence)
        value, spread = (float(each[0]) for each in self.gauge.read(logits[None]))
        reach = REACH_90 * spread
        return Sighting(label, confidence, value, max(0.0, value - reach), value + reach, spread)
