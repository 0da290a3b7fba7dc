"""`--method auto`: a linear reading of wear from the stroke's shape, chosen by leaving lives out.

Thickness, strength, oil and mounting each bend the aligned curve in their own way. A regression over lives
that hold them all finds the one combination of points that answers to wear and cancels the rest.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import block_diag

from edge_agent.force.views import View
from edge_agent.spreads import MAD_TO_SPREAD
from edge_agent.types import Floats
from edge_agent.wear.model import StationModel, scale_inputs
from trainer.force.basis import BLURS, bases
from trainer.force.blocks import blocks_of, folds
from trainer.force.calibration import calibrate, unbiased
from trainer.force.dense import Dense, Fitted, Layer
from trainer.force.growth import GrowthFitter
from trainer.force.selection import Candidate, averaged, nearly_best
from trainer.force.signal_error import CoilAwareLine
from trainer.force.views import Described, describe_lives, find_span
from trainer.lives import DataSet
from trainer.options import FitOptions
from trainer.parallel import Workers
from trainer.stations import StationData

_SHAPE_SCALE = 0.1  # of the peak; the same for every point, so that quiet ones are not blown up
_LEVEL_SCALE = 0.5  # robust standard deviations: with the network's input reach, a dead channel is held at 4
_MOST_FOLDS = 8
_ROUNDS = 5  # of fitting the reading to the wear curve, and the curve to the reading


class AutoFitter:
    """Describes a station's strokes once, then fits any choice of its lives."""

    def __init__(self, data: DataSet, station: StationData, options: FitOptions, workers: Workers) -> None:
        assert data.inspections
        self._data, self._table, self._station, self._options = (
            data,
            data.inspections,
            station.station,
            options,
        )
        self.lives = [life for life in station.lives if len(life.inspected_at)]
        self._blocks = [blocks_of(life) for life in self.lives]
        self._described = [
            describe_lives([view], self.lives, workers, "Aligning strokes")[0] for view in self._views()
        ]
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
        candidates = [Candidate(views, basis, means, splits) for views, basis in self._bases]

        grower = GrowthFitter(lives, [block.at for block in blocks], self._table, self._options.new_wear)
        grown = grower.fit()
        best = nearly_best(candidates, grown.targets)[:1]
        times = [block.at / grown.growth.life_strokes for block in blocks]
        for _ in range(_ROUNDS):
            # Within a coil the signal climbs as the wear does, so it shows the curve between the inspections.
            weights = averaged(best, None, grown.targets)
            grown = grower.refit(
                grown, CoilAwareLine(times, [each @ weights for each in means], grown.targets)
            )
        team = nearly_best(candidates, grown.targets)

        def reader(fold: int | None, kept: Sequence[int]) -> tuple[Floats, float]:
            targets = [grown.targets[i] for i in kept]
            weights = averaged(team, fold, targets)
            offset, gain = unbiased([times[i] for i in kept], [means[i] @ weights for i in kept], targets)
            return gain * weights, offset

        weights, intercept = reader(None, range(len(lives)))
        readings = [each @ weights + intercept for each in strokes]
        for fold, (kept, held_out) in enumerate(splits):
            fold_weights, fold_intercept = reader(fold, kept)
            for i in held_out:
                readings[i] = strokes[i] @ fold_weights + fold_intercept
        calibration = calibrate(lives, blocks, readings, (0.0, 1.0), grown, self._options.wear_limit)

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
    return centre, _LEVEL_SCALE * np.maximum(MAD_TO_SPREAD * np.median(np.abs(inputs - centre), axis=0), 1e-3)
