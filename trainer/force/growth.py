"""Fits how wear grows: one curve for the tool, and for each life a rate and, if unknown, a starting age.

A life strays from the curve by a start offset and a random walk, and each inspection adds its own error.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize

from edge_agent.types import Floats
from edge_agent.wear.growth import Growth
from trainer.force import coverage, curve
from trainer.force.side_by_side import Unknowns, fit_lives, padded
from trainer.force.signal_error import CoilAwareLine
from trainer.inspections import Inspections
from trainer.stations import StationLife

# log rate; then new, path and inspection, in shares of the largest inspection
_USUAL_SPREADS = np.log([0.25, 0.01, 0.015, 0.015])
_SPREAD_DOUBT = np.array([0.4, 1.0, 1.0, 0.7])
_LEAST_PATH = 0.01  # a curve fitted to a few lives is itself off by about this
_USUAL_START, _START_DOUBT, _OLDEST_START = 0.4, 0.4, 1.5  # in lives, where it is unknown
_SHAPE = len(curve.USUAL_SHAPE)


@dataclass(frozen=True)
class GrowthFit:
    growth: Growth
    labels: list[Floats]  # each life's wear at the strokes that were asked for
    scale: float  # the largest inspection
    shape: Floats
    own: Floats  # (lives, 2): log rate and starting age
    spreads: Floats

    def bent(self, wear: Floats) -> Floats:
        return self.scale * curve.bent(wear / self.scale, self.shape)

    @cached_property
    def targets(self) -> list[Floats]:
        return [self.bent(each) for each in self.labels]


class GrowthFitter:
    def __init__(
        self,
        lives: Sequence[StationLife],
        label_at: Sequence[Floats],
        table: Inspections,
        new_wear: float | None = None,
    ) -> None:
        self._table, self._strokes = table, coverage.typical_strokes(lives)
        self._scale = coverage.largest_wear(lives)
        self._new_wear = coverage.assumed_new_wear(lives, table.unit) if new_wear is None else new_wear
        self._times, self._seen = padded([life.inspected_at / self._strokes for life in lives])
        self._wear = padded([life.inspected_wear / self._scale for life in lives])[0]
        self._label_times, self._labelled = padded([at / self._strokes for at in label_at])
        self._start_doubt = np.array([0.0 if life.from_new else _START_DOUBT for life in lives])

    def fit(self) -> GrowthFit:
        """To the inspections alone."""
        shape, spreads = curve.USUAL_SHAPE.copy(), np.exp(_USUAL_SPREADS)
        if self._new_wear is not None:
            shape[curve.NEW] = self._new_wear / self._scale
        starts = ((curve.usual_age(self._wear) - self._times) * self._seen).sum(1) / self._seen.sum(1)
        own = np.outer(np.clip(starts, 0.01, 1) * (self._start_doubt > 0), [0, 1])
        for _ in range(3):
            shape, own, spreads = self._improved(shape, own, spreads, None)
        return self._result(shape, own, spreads)

    def refit(self, grown: GrowthFit, signal: CoilAwareLine) -> GrowthFit:
        """Lets the signal shape the curve between inspections, above all the quick run-in."""
        return self._result(*self._improved(grown.shape, grown.own, grown.spreads, signal))

    def _improved(
        self, shape: Floats, own: Floats, spreads: Floats, signal: CoilAwareLine | None
    ) -> tuple[Floats, Floats, Floats]:
        worn = self._offsets(shape, own)[1]
        whitener = np.linalg.inv(np.linalg.cholesky(self._covariance(worn, spreads)))

        def misses(shared: Floats, own: Floats) -> Floats:
            inspections: Floats = (whitener @ self._offsets(shared, own)[0][..., None])[..., 0]
            if signal is None:
                return inspections
            targets = self._scale * curve.bent(self._labels(shared, own, spreads), shared)
            intercept, slope = signal.line + shared[_SHAPE:] * (self._scale, 1)
            return np.hstack([inspections, signal.misses(targets, intercept, slope)])

        doubt = curve.SHAPE_DOUBT.copy()
        doubt[curve.NEW] *= self._new_wear is None
        # After the shape come the changes to the signal's line, which nothing holds.
        line = np.repeat([[0], [0], [np.inf if signal else 0], [-np.inf], [np.inf]], 2, axis=1)
        shared = np.hstack([[shape, curve.USUAL_SHAPE, doubt, curve.LOWEST_SHAPE, curve.HIGHEST_SHAPE], line])
        own_doubt = np.column_stack([np.full(len(own), spreads[0]), self._start_doubt])
        each = np.broadcast_arrays(own, (0, _USUAL_START), own_doubt, (-5, 0), (5, _OLDEST_START))
        found, own = fit_lives(misses, Unknowns(*shared), Unknowns(*each))
        return found[:_SHAPE], own, self._fit_spreads(found, own)

    def _offsets(self, shape: Floats, own: Floats) -> tuple[Floats, Floats]:
        """How far each inspection lies from the curve, and how worn the tool was then."""
        expected = curve.wear_at(_ages(self._times, own), shape)
        return (self._wear - expected) * self._seen, curve.worn(expected, shape)

    def _covariance(self, worn: Floats, spreads: Floats) -> Floats:
        path = _path(worn, worn, spreads) * self._seen[:, None] * self._seen[..., None]
        covariance: Floats = path + np.where(self._seen, spreads[3] ** 2, 1)[:, None] * np.eye(worn.shape[1])
        return covariance

    def _labels(self, shape: Floats, own: Floats, spreads: Floats) -> Floats:
        """The curve, plus the life's own path as its inspections show it."""
        offsets, worn = self._offsets(shape, own)
        expected = curve.wear_at(_ages(self._label_times, own), shape)
        pull = np.linalg.solve(self._covariance(worn, spreads), offsets[..., None])
        labels: Floats = expected + (_path(curve.worn(expected, shape), worn, spreads) @ pull)[..., 0]
        return labels

    def _fit_spreads(self, shape: Floats, own: Floats) -> Floats:
        """By maximum likelihood, with each life's rate and starting age integrated out."""
        (offsets, worn), ages = self._offsets(shape, own), _ages(self._times, own)
        by_start = (curve.wear_at(ages + 1e-5, shape) - curve.wear_at(ages, shape)) / 1e-5 * self._seen
        by_rate = by_start * (ages - own[:, 1:])
        by_start = by_start * (self._start_doubt > 0)[:, None]
        offsets = (offsets + by_rate * own[:, :1] + by_start * (own[:, 1:] - _USUAL_START))[..., None]
        of_rate, of_start = (each[:, None] * each[..., None] for each in (by_rate, _START_DOUBT * by_start))
        unspent = max(1 - 4 / self._seen.sum(), 0)  # the curve has used up some of the inspections

        def cost(logs: Floats) -> float:
            spreads = np.exp(logs)
            covariance = self._covariance(worn, spreads) + spreads[0] ** 2 * of_rate + of_start
            return float(
                np.square((logs - _USUAL_SPREADS) / _SPREAD_DOUBT).sum()
                + (offsets * np.linalg.solve(covariance, offsets)).sum()
                + unspent * np.linalg.slogdet(covariance)[1].sum()
            )

        limits = [(usual - 2.5, usual + 3.5) for usual in _USUAL_SPREADS]
        spreads: Floats = np.exp(minimize(cost, _USUAL_SPREADS, bounds=limits, options={"ftol": 1e-5}).x)
        return spreads

    def _result(self, shape: Floats, own: Floats, spreads: Floats) -> GrowthFit:
        scale, oldest = self._scale, 1.05 * _ages(self._times, own).max()
        wear = scale * curve.wear_at(curve.AGES, shape, straight_from=max(oldest, 1.05))
        doubt = np.sqrt(1 + 1 / len(own))  # the mean of a few lives is uncertain too
        growth = Growth(
            self._table.quantity,
            self._table.unit,
            curve.AGES,
            wear,
            self._strokes,
            float(spreads[0] * doubt),
            float(scale * np.hypot(spreads[1] * doubt, spreads[3] / np.sqrt(len(own)))),
            float(scale * max(spreads[2], _LEAST_PATH) * doubt),
            float(scale * spreads[3]),
            *curve.stages(wear),
        )
        labels = scale * self._labels(shape, own, spreads)
        each_life = [row[kept] for row, kept in zip(labels, self._labelled, strict=True)]
        return GrowthFit(growth, each_life, scale, shape, own, spreads)


def _ages(times: Floats, own: Floats) -> Floats:
    ages: Floats = own[:, 1:] + times * np.exp(own[:, :1])
    return ages


def _path(first: Floats, second: Floats, spreads: Floats) -> Floats:
    covariance: Floats = spreads[1] ** 2 + spreads[2] ** 2 * np.minimum(first[..., None], second[:, None])
    return covariance
