"""`--method auto`: a linear reading of wear from the stroke's shape, chosen by leaving lives out.

Thickness, strength, oil and mounting each bend the aligned curve in their own way. A regression over lives
that hold them all finds the one combination of points that answers to wear and cancels the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from edge_agent.force.views import View
from edge_agent.types import Floats
from edge_agent.wear.model import StationModel, scale_inputs
from trainer.data import DataSet
from trainer.force.basis import BLURS, bases
from trainer.force.blocks import blocks_of, folds
from trainer.force.calibration import calibrate, response, unbiased
from trainer.force.dense import Dense, Fitted, Layer
from trainer.force.growth import GrowthFit, SignalMisfit, fit_growth
from trainer.force.ridge import Ridge
from trainer.force.signal_error import CoilAwareLine
from trainer.force.views import Described, describe_lives, find_span
from trainer.progress import progress
from trainer.stations import StationData

_SHAPE_SCALE = 0.1  # of the peak; the same for every point, so that quiet ones are not blown up
_LEVEL_SCALE = 0.5  # robust standard deviations: with the network's input reach, a dead channel is held at 4
_PENALTIES = 10.0 ** np.arange(-6.5, -0.4, 0.5)
_ONE_LIFE_PENALTY = 1e-4
_NEARLY_BEST = 1.12  # models whose error is within this of the best are averaged
_MOST_FOLDS = 8
_ROUNDS = 5  # of fitting the reading to the wear curve, and the curve to the reading


@dataclass(frozen=True)
class _Candidate:
    views: tuple[int, ...]
    basis: Floats  # (all inputs, regressors)
    inputs: list[Floats]  # each life's block means, in that basis
    whole: Ridge
    without: list[Ridge]  # one for each fold


class AutoFitter:
    """Describes a station's strokes once, then fits any choice of its lives."""

    def __init__(self, data: DataSet, station: StationData, wear_limit: float | None) -> None:
        assert data.inspections
        self._data, self._station, self._wear_limit = data, station.station, wear_limit
        self._scale_of = data.inspections.quantity, data.inspections.unit
        self.lives = [life for life in station.lives if len(life.inspected_at)]
        self._blocks = [blocks_of(life) for life in self.lives]
        self._described = describe_lives(self._views(), progress(self.lives, "Aligning strokes"))
        self._bases = self._choices()

    def fit(self, chosen: Sequence[int]) -> Fitted:
        lives, blocks = [self.lives[i] for i in chosen], [self._blocks[i] for i in chosen]
        centre, scale = map(
            np.concatenate, zip(*(_scaling(each, chosen) for each in self._described), strict=True)
        )
        strokes = [
            scale_inputs(np.hstack([each.inputs[i] for each in self._described]), centre, scale)
            for i in chosen
        ]
        splits = folds(len(lives), _MOST_FOLDS)
        means = [block.means(each) for block, each in zip(blocks, strokes, strict=True)]
        candidates = [_candidate(views, basis, means, splits) for views, basis in self._bases]

        at = [block.at for block in blocks]
        grown = fit_growth(lives, at, *self._scale_of)
        best, penalty = _nearly_best(candidates, grown, splits)[0]
        times = [each / grown.growth.life_strokes for each in at]
        for _ in range(_ROUNDS):
            grown = fit_growth(lives, at, *self._scale_of, _signal_misfit(best, penalty, grown, times), grown)
        team = _nearly_best(candidates, grown, splits)

        def reader(fold: int | None, kept: Sequence[int]) -> tuple[Floats, float]:
            targets = [grown.targets[i] for i in kept]
            weights = _averaged(team, fold, targets)
            offset, gain = unbiased([times[i] for i in kept], [means[i] @ weights for i in kept], targets)
            return gain * weights, offset

        weights, intercept = reader(None, range(len(lives)))
        readings = [each @ weights + intercept for each in strokes]
        for fold, (kept, held_out) in enumerate(splits):
            fold_weights, fold_intercept = reader(fold, kept)
            for i in held_out:
                readings[i] = strokes[i] @ fold_weights + fold_intercept
        calibration = calibrate(lives, blocks, readings, (0.0, 1.0), grown, self._wear_limit)

        used = sorted({view for candidate, _ in team for view in candidate.views})
        columns = np.isin(self._view_of_input(), used)
        views = tuple(self._described[view].view_knowing(chosen) for view in used)
        own = self._station
        model = StationModel(
            own.name, own.channels, own.window, views, centre[columns], scale[columns], None, calibration
        )
        network = Dense((Layer(weights[columns, None], np.array([intercept])),))
        return Fitted(model, network, ", ".join(map(self._name, views)))

    def _views(self) -> list[View]:
        """One for each channel, and one for their sum where that has a curve of its own."""
        channels, views = self._station.channels, []
        for group in [*((each,) for each in channels), *([channels] if len(channels) > 1 else [])]:
            template, span = find_span(self.lives, group, self._station.window)
            if template or len(group) == 1:
                views.append(
                    View(
                        "shape" if template else "levels",
                        group,
                        template,
                        span,
                        self._data.signal.sample_rate_hz,
                    )
                )
        return views

    def _view_of_input(self) -> list[int]:
        return [view for view, each in enumerate(self._described) for _ in range(each.inputs[0].shape[1])]

    def _choices(self) -> list[tuple[tuple[int, ...], Floats]]:
        """All channels side by side and each view alone, each with its curves sharp and blurred."""
        choices: list[tuple[int, ...]] = [(view,) for view in range(len(self._described))]
        if len(self._station.channels) > 1:
            choices.insert(0, tuple(range(len(self._station.channels))))
        own = [bases(each.view, each.inputs[0].shape[1], self.lives) for each in self._described]
        return [
            (views, block_diag(*(each[blur][:, : None if i in views else 0] for i, each in enumerate(own))))
            for views in choices
            for blur in range(len(BLURS) if any(self._described[view].shapes for view in views) else 1)
        ]

    def _name(self, view: View) -> str:
        return f"the {view.kind} of {' + '.join(self._data.signal.channels[i] for i in view.channels)}"


def _scaling(described: Described, chosen: Sequence[int]) -> tuple[Floats, Floats]:
    inputs = np.concatenate([described.inputs[i] for i in chosen])
    if described.shapes:
        return inputs.mean(axis=0), np.full(inputs.shape[1], _SHAPE_SCALE)
    centre = np.median(inputs, axis=0)
    return centre, _LEVEL_SCALE * np.maximum(1.4826 * np.median(np.abs(inputs - centre), axis=0), 1e-3)


def _candidate(
    views: tuple[int, ...], basis: Floats, means: list[Floats], splits: list[tuple[list[int], list[int]]]
) -> _Candidate:
    inputs: list[Floats] = [each @ basis for each in means]
    return _Candidate(
        views, basis, inputs, Ridge(inputs), [Ridge([inputs[i] for i in kept]) for kept, _ in splits]
    )


def _signal_misfit(best: _Candidate, penalty: float, grown: GrowthFit, times: list[Floats]) -> SignalMisfit:
    """Within a coil the signal climbs as the wear does, so it shows the curve between the inspections."""
    weights, intercept = best.whole.solve(grown.targets, penalty)
    line = CoilAwareLine(times, [inputs @ weights + intercept for inputs in best.inputs], grown.targets)
    return lambda targets: line.fit(targets)[2]


def _held_out(
    candidate: _Candidate, penalty: float, labels: list[Floats], splits: list[tuple[list[int], list[int]]]
) -> list[Floats]:
    readings = list(labels)
    for ridge, (kept, held_out) in zip(candidate.without, splits, strict=True):
        weights, intercept = ridge.solve([labels[i] for i in kept], penalty)
        for i in held_out:
            readings[i] = candidate.inputs[i] @ weights + intercept
    return readings


def _nearly_best(
    candidates: list[_Candidate], grown: GrowthFit, splits: list[tuple[list[int], list[int]]]
) -> list[tuple[_Candidate, float]]:
    """Best first. A few lives rank close candidates by chance, and their mean is steadier than any one."""
    if not splits:
        return [
            (candidate, _ONE_LIFE_PENALTY)
            for candidate in candidates
            if candidate.views == candidates[0].views
        ]
    tried = [(candidate, float(penalty)) for candidate in candidates for penalty in _PENALTIES]
    errors = np.array([response(_held_out(*each, grown.targets, splits), grown.targets)[2] for each in tried])
    return [tried[i] for i in np.argsort(errors, kind="stable") if errors[i] <= _NEARLY_BEST * errors.min()]


def _averaged(team: list[tuple[_Candidate, float]], fold: int | None, labels: list[Floats]) -> Floats:
    weights: Floats = np.mean(
        [
            each.basis @ (each.whole if fold is None else each.without[fold]).solve(labels, penalty)[0]
            for each, penalty in team
        ],
        axis=0,
    )
    return weights
