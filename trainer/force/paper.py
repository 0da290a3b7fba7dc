"""The second half of the method of Niemietz et al.: wear from how the strokes' points move."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge_agent.errors import InputError
from edge_agent.force.phases import STRIPPING, WHOLE
from edge_agent.types import Floats, Ints
from edge_agent.wear import estimators
from edge_agent.wear.model import StationModel
from trainer.force.baselines import scaled_to_wear
from trainer.force.blocks import blocks_of
from trainer.force.calibration import calibrate, response
from trainer.force.dense import Fitted
from trainer.force.growth import GrowthFitter
from trainer.force.reduction import Reduction, Segments, reduce_by_autoencoder, reduce_by_pca
from trainer.force.views import Described, describe_lives
from trainer.lives import DataSet
from trainer.options import FitOptions
from trainer.parallel import Workers
from trainer.stations import StationData, StationLife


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

    def __init__(self, data: DataSet, station: StationData, options: FitOptions, workers: Workers) -> None:
        self._data, self._station, self._options = data, station.station, options
        self._used = [
            i for i, life in enumerate(station.lives) if life.counts_from_new or not data.inspections
        ]
        self.lives = [station.lives[i] for i in self._used]
        if not self.lives:
            raise InputError(
                f"--method {options.method} measures the change since a regrind, and no inspected life was "
                "recorded from one. Use --method auto."
            )
        segments = Segments(station.lives, station.station, data.signal.sample_rate_hz)
        names = self._segments_to_try(list(segments.spans))
        views = [
            segments.signal(name) if options.method == "ae" else segments.features(name, options.template)
            for name in names
        ]
        described = describe_lives(views, station.lives, workers, "Describing strokes")
        trials = [self._reduce(*each, station) for each in zip(described, names, strict=True)]
        self._reduction, self._plain, self._reads = min(trials, key=self._error) if trials[1:] else trials[0]

    def _segments_to_try(self, known: list[str]) -> list[str]:
        if self._options.segment:
            segment = self._options.segment.casefold().replace("-", "_")
            if segment not in known:
                raise InputError(
                    f"These strokes have no {segment} phase. --segment can be {', '.join(known)}."
                )
            return [segment]
        if self._options.method == "ae":
            return [WHOLE]
        return known if self._data.inspections else [next((k for k in known if k in STRIPPING), WHOLE)]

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

    def baseline(
        self, trained_on: Sequence[StationLife], life: StationLife, strokes: Floats, new_wear: float
    ) -> Floats | None:
        """The estimator on `life`, through a straight line to the others' inspections."""
        position = {each.name: i for i, each in enumerate(self.lives)}
        chosen = [position[each.name] for each in trained_on if each.name in position]
        if not chosen or life.name not in position:
            return None
        readings = self._readings(chosen)[1]
        own = np.interp(strokes, life.numbers, readings[position[life.name]])
        return scaled_to_wear([self.lives[i] for i in chosen], [readings[i] for i in chosen], own, new_wear)

    def _readings(self, chosen: Sequence[int]) -> tuple[estimators.Blend, list[Floats]]:
        """The estimator as scaled on the chosen lives, and its readings on all."""
        blend = blend_for(self._options.estimator, [self._plain[i] for i in chosen])
        return blend, [each @ np.array(blend.weights) for each in self._plain]

    def fit(self, chosen: Sequence[int]) -> Fitted:
        blend, readings = self._readings(chosen)
        calibration = None
        if inspections := self._data.inspections:
            lives = [self.lives[i] for i in chosen]
            blocks = [blocks_of(life) for life in lives]
            grown = GrowthFitter(lives, [b.at for b in blocks], inspections, self._options.new_wear).fit()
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
