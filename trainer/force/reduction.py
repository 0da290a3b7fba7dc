"""The first half of the method of Niemietz et al.: a segment of each stroke, reduced to a point."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.decomposition import PCA

from edge_agent import features
from edge_agent.errors import InputError
from edge_agent.features.fourier import fast_length
from edge_agent.force.phases import WHOLE, Span
from edge_agent.force.views import View
from edge_agent.pipeline.setup import Station
from edge_agent.types import Floats
from edge_agent.wear.model import scale_inputs
from trainer.force.autoencoder import train_encoder
from trainer.force.dense import Dense, Layer
from trainer.force.views import Described, find_span
from trainer.options import FeatureTemplate
from trainer.stations import StationLife

_MOST_SIGNAL_POINTS = 1000
_ANY_LENGTH_UP_TO = (
    1000  # points; beyond, the FFT of an awkward length would be a fifth of the features' cost
)
# These jump with exact ties or with the last bit of a sample, so another CPU would give other answers.
_BRITTLE = ("Entropy", "Spectral entropy", "ECDF Percentile")


class Segments:
    """A station's whole stroke and its phases, on one alignment."""

    def __init__(self, lives: Sequence[StationLife], station: Station, sample_rate_hz: float) -> None:
        self._channels, self._sample_rate_hz = station.channels, sample_rate_hz
        template, whole = find_span(lives, station.channels, station.window)
        self._template = template
        self.spans: dict[str, Span] = {WHOLE: whole, **(template.phases if template else {})}
        self._unit_samples = template.unit_samples if template else lives[0].strokes[0].samples.shape[1]

    def signal(self, segment: str) -> View:
        span, points = self.spans[segment], min(self._points(segment), _MOST_SIGNAL_POINTS)
        return View("signal", self._channels, self._template, span, self._sample_rate_hz, points)

    def features(self, segment: str, template: FeatureTemplate) -> View:
        points = self._points(segment)
        keys = features.feature_keys(template, points)
        sound = tuple(k for k in keys if k not in features.ILL_CONDITIONED and not k.startswith(_BRITTLE))
        return replace(self.signal(segment), kind="features", points=points, keys=sound)

    def _points(self, segment: str) -> int:
        start, stop = self.spans[segment]
        points = max(features.MIN_SAMPLES, round((stop - start) * self._unit_samples))
        return fast_length(points) if points > _ANY_LENGTH_UP_TO else points


@dataclass(frozen=True)
class Reduction:
    """Inputs to points. `described` holds only the inputs that are used."""

    described: Described
    mean: Floats
    scale: Floats
    network: Dense

    def points(self) -> list[Floats]:
        return [self.network(scale_inputs(each, self.mean, self.scale)) for each in self.described.inputs]


def informative(described: Described) -> tuple[Described, Floats, Floats]:
    """Without the features that are missing or (nearly always) constant; also their mean and spread."""
    stacked = np.concatenate(described.inputs)
    low, high = np.quantile(np.where(np.isfinite(stacked).all(axis=0), stacked, 0), [0.02, 0.98], axis=0)
    kept = high - low > 1e-9 * np.maximum(np.abs(low), np.abs(high))
    if kept.sum() < 2:
        raise InputError("The strokes are all the same, so there is nothing to learn from them.")
    stacked = stacked[:, kept]
    keys = np.array(described.view.keys)[kept].tolist()
    return described.with_keys(keys), stacked.mean(axis=0), stacked.std(axis=0)


def reduce_by_pca(described: Described, components: int) -> Reduction:
    described, mean, scale = informative(described)
    scaled = scale_inputs(np.concatenate(described.inputs), mean, scale)
    pca = PCA(min(components, *scaled.shape), svd_solver="covariance_eigh").fit(scaled)
    return Reduction(described, mean, scale, Dense((Layer(pca.components_.T, -pca.components_ @ pca.mean_),)))


def reduce_by_autoencoder(described: Described, epochs: int, seed: int) -> Reduction:
    """Wear moves the force by a few per cent, so the mean curve goes before the rest is scaled for tanh."""
    stacked = np.concatenate(described.inputs)
    mean = stacked.mean(axis=0)
    scale = np.full(len(mean), max(float(np.abs(stacked - mean).max()), 1e-30))
    return Reduction(described, mean, scale, train_encoder(scale_inputs(stacked, mean, scale), epochs, seed))
