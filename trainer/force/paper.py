"""The method of Niemietz et al.: reduce each stroke to a point, and measure how the points move."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from sklearn.decomposition import PCA

from edge_agent import features
from edge_agent.errors import InputError
from edge_agent.force.phases import STRIPPING, WHOLE
from edge_agent.force.views import View
from edge_agent.pipeline.setup import Station
from edge_agent.types import Floats, Ints
from edge_agent.wear import estimators
from edge_agent.wear.model import StationModel, scale_inputs
from trainer.data import DataSet
from trainer.force.autoencoder import train_encoder
from trainer.force.blocks import blocks_of
from trainer.force.calibration import calibrate, response
from trainer.force.dense import Dense, Fitted, Layer
from trainer.force.growth import fit_growth
from trainer.force.views import Described, describe_lives, find_span
from trainer.options import FitOptions
from trainer.progress import progress
from trainer.stations import StationData, StationLife

_MOST_SIGNAL_POINTS = 1000
# These jump with exact ties or with the last bit of a sample, so another CPU would give other answers.
_BRITTLE = ("Entropy", "Spectral entropy", "ECDF Percentile")


@dataclass(frozen=True)
class Reduction:
    """Inputs to points. `described` holds only the inputs that are used."""

    described: Described
    mean: Floats
    scale: Floats
    network: Dense

    def points(self) -> list[Floats]:
        return [self.network(scale_inputs(each, self.mean, self.scale)) for each in self.described.inputs]


def segment_view(
    lives: Sequence[StationLife], station: Station, sample_rate_hz: float, options: FitOptions
) -> tuple[View, str]:
    """The view of one segment, and that segment's name."""
    template, span = find_span(lives, station.channels, station.window)
    phases = template.phases if template else {}
    usual = WHOLE if options.method == "ae" else next((name for name in STRIPPING if name in phases), WHOLE)
    segment = (options.segment or usual).casefold().replace("-", "_")
    if segment != WHOLE and segment not in phases:
        raise InputError(
            f"These strokes have no {segment} phase. --segment can be {', '.join([WHOLE, *phases])}."
        )
    span = phases.get(segment, span)
    unit_samples = template.unit_samples if template else lives[0].strokes[0].samples.shape[1]
    points = max(features.MIN_SAMPLES, round((span[1] - span[0]) * unit_samples))
    if options.method == "ae":
        return View(
            "signal", station.channels, template, span, sample_rate_hz, min(points, _MOST_SIGNAL_POINTS)
        ), segment
    keys = features.feature_keys(options.template, points)
    keys = tuple(key for key in keys if key not in features.ILL_CONDITIONED and not key.startswith(_BRITTLE))
    return View("features", station.channels, template, span, sample_rate_hz, points, keys), segment


def informative(described: Described) -> tuple[Described, Floats, Floats]:
    """Without the features that are missing or (nearly always) constant; also their mean and spread."""
    stacked = np.concatenate(described.inputs)
    low, high = np.quantile(np.where(np.isfinite(stacked).all(axis=0), stacked, 0), [0.02, 0.98], axis=0)
    kept = high - low > 1e-9 * np.maximum(np.abs(low), np.abs(high))
    if kept.sum() < 2:
        raise InputError("The strokes are all the same, so there is nothing to learn from them.")
    view = replace(described.view, keys=tuple(np.array(described.view.keys)[kept].tolist()))
    chosen = Described(view, [each[:, kept] for each in described.inputs], described.shapes)
    return chosen, stacked[:, kept].mean(axis=0), stacked[:, kept].std(axis=0)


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


def plain_estimators(points: Floats, numbers: Ints) -> Floats:
    """Distance, change and variance at each stroke of a life, by the agent's own updates. (strokes, 3)"""
    state, elapsed = estimators.EstimatorState(), np.diff(numbers, prepend=0).tolist()
    return np.array([estimators.update(state, *each) for each in zip(points.tolist(), elapsed, strict=True)])


def blend_for(name: estimators.Estimator, plain: Sequence[Floats]) -> estimators.Blend:
    distance, change, variance = np.mean(
        [each[-max(1, len(each) // 50) :].mean(axis=0) for each in plain], axis=0
    )
    return estimators.blend(name, (float(distance), float(change), float(variance)))


class _Trial(NamedTuple):
    reduction: Reduction
    plain: list[Floats]
    reads: str


class PaperFitter:
    """The reduction, and the segment that suits it best, come from all lives. Its scale comes from some."""

    def __init__(self, data: DataSet, station: StationData, options: FitOptions) -> None:
        self._data, self._station, self._options = data, station.station, options
        self._used = [
            i for i, life in enumerate(station.lives) if len(life.inspected_at) or not data.inspections
        ]
        self.lives = [station.lives[i] for i in self._used]

        def view_of(segment: str | None) -> tuple[View, str]:
            chosen = replace(options, segment=segment)
            return segment_view(station.lives, station.station, data.signal.sample_rate_hz, chosen)

        views = [view_of(options.segment)]
        template = views[0][0].template
        if (
            data.inspections
            and options.method != "ae"
            and options.segment is None
            and views[0][1] != WHOLE
            and template
        ):
            views = [view_of(segment) for segment in (WHOLE, *template.phases)]
        described = describe_lives([view for view, _ in views], progress(station.lives, "Describing strokes"))
        trials = [
            self._reduce(each, segment, station) for each, (_, segment) in zip(described, views, strict=True)
        ]
        self._reduction, self._plain, self._reads = min(trials, key=self._error) if trials[1:] else trials[0]

    def _reduce(self, described: Described, segment: str, station: StationData) -> _Trial:
        options = self._options
        if options.method == "ae":
            reduction, reads = (
                reduce_by_autoencoder(described, options.epochs, options.seed),
                "an autoencoder",
            )
        else:
            reduction = reduce_by_pca(described, options.components)
            reads = f"PCA of {len(reduction.mean)} {options.template} features"
        points = reduction.points()
        plain = [plain_estimators(points[i], station.lives[i].numbers) for i in self._used]
        return _Trial(reduction, plain, f"{reads} of the {segment} segment")

    def _error(self, trial: _Trial) -> float:
        weights = np.array(blend_for(self._options.estimator, trial.plain).weights)
        readings = [
            np.interp(life.inspected_at, life.numbers, each @ weights)
            for life, each in zip(self.lives, trial.plain, strict=True)
        ]
        return response(readings, [life.inspected_wear for life in self.lives])[2]

    def readings(self, chosen: Sequence[int]) -> tuple[estimators.Blend, list[Floats]]:
        """The estimator as scaled on the chosen lives, and its readings on all."""
        blend = blend_for(self._options.estimator, [self._plain[i] for i in chosen])
        return blend, [each @ np.array(blend.weights) for each in self._plain]

    def fit(self, chosen: Sequence[int]) -> Fitted:
        blend, readings = self.readings(chosen)
        calibration = None
        if inspections := self._data.inspections:
            lives = [self.lives[i] for i in chosen]
            blocks = [blocks_of(life) for life in lives]
            grown = fit_growth(lives, [block.at for block in blocks], inspections.quantity, inspections.unit)
            own_readings = [readings[i] for i in chosen]
            line = response(
                [b.means(each) for b, each in zip(blocks, own_readings, strict=True)], grown.targets
            )[:2]
            calibration = calibrate(lives, blocks, own_readings, line, grown, self._options.wear_limit)
        own, reduction = self._station, self._reduction
        view = reduction.described.view_knowing([self._used[i] for i in chosen])
        model = StationModel(
            own.name, own.channels, own.window, (view,), reduction.mean, reduction.scale, blend, calibration
        )
        return Fitted(model, reduction.network, f"the {blend.name} estimator on {self._reads}")
