"""Fits how wear grows: one three-stage curve for the tool, and a rate for each life.

    wear(age) = new + run_in (1 - exp(-age / tau)) + steady age + late age^power

A life strays from the curve by a start offset and a random walk, and each inspection adds its own error.
Weak priors keep the fit sensible with as little as one life.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import least_squares, minimize

from edge_agent.errors import InputError
from edge_agent.types import Floats
from edge_agent.wear.growth import Growth
from trainer.stations import StationLife

# From each life's bent wear at its blocks to how far the signal contradicts it, in standard deviations.
SignalMisfit: TypeAlias = Callable[[list[Floats]], Floats]

# Usual value, doubt and bounds, with wear in shares of the largest inspection. Each life's log rate follows.
_USUAL_SHAPE, _SHAPE_DOUBT, _LOWEST, _HIGHEST = np.array(
    [
        (0.1, 0.1, 0, 2),  # new
        (0.2, 0.25, 0, 2),  # run_in
        (np.log(0.05), 1, np.log(0.01), np.log(0.5)),  # log tau
        (0.4, 0.4, 0.02, 4),  # steady
        (0.3, 0.3, 0, 4),  # late
        (5, 2, 2, 10),  # power
        (0, 0.15, -0.6, 0.6),  # how the signal's answer to wear bends
    ]
).T
_BEND = 6
_RATES = slice(7, None)
# log rate; then new, path and inspection, again in shares
_USUAL_SPREADS = np.log([0.25, 0.01, 0.015, 0.015])
_SPREAD_DOUBT = np.array([0.4, 1.0, 1.0, 0.7])
_LEAST_PATH = 0.01  # a curve fitted to a few lives is itself off by about this
_STAGE_SLOPE = 2.0  # times the lowest: steeper wear is run-in or accelerated
_AGES = np.concatenate((1.5 * np.linspace(0, 1, 300) ** 2, [3.0, 30.0]))


@dataclass(frozen=True)
class GrowthFit:
    growth: Growth
    labels: list[Floats]  # each life's wear at the strokes that were asked for
    scale: float
    parameters: Floats
    spreads: Floats

    def bent(self, wear: Floats) -> Floats:
        """Wear on the scale to which the signal answers linearly."""
        return _bent(wear, self.parameters[_BEND], self.scale)

    @cached_property
    def targets(self) -> list[Floats]:
        return [self.bent(each) for each in self.labels]


def fit_growth(
    lives: Sequence[StationLife],
    label_at: Sequence[Floats],
    quantity: str,
    unit: str,
    signal_misfit: SignalMisfit | None = None,
    start: GrowthFit | None = None,
) -> GrowthFit:
    """`signal_misfit` lets the signal shape the curve between inspections, above all the quick run-in."""
    scale = max(float(life.inspected_wear.max()) for life in lives)
    if scale <= 0 or max(life.inspected_at[-1] for life in lives) < 2:
        raise InputError("The inspections show no worn tool. Each life needs one at least at its end.")
    life_strokes = float(np.exp(np.mean([np.log(max(life.inspected_at[-1], 2)) for life in lives])))
    times = [life.inspected_at / life_strokes for life in lives]
    wears = [life.inspected_wear / scale for life in lives]
    label_times = [at / life_strokes for at in label_at]

    def offsets(fit: Floats) -> list[Floats]:
        return [w - _curve(t * r, fit) for t, w, r in zip(times, wears, np.exp(fit[_RATES]), strict=True)]

    def worn(fit: Floats) -> list[Floats]:
        return [_worn(t * rate, fit) for t, rate in zip(times, np.exp(fit[_RATES]), strict=True)]

    def labels(fit: Floats, spreads: Floats) -> list[Floats]:
        """The curve, plus the life's own path as its inspections show it."""
        return [
            scale * _curve(at * rate, fit)
            + scale
            * _path(_worn(at * rate, fit), w, spreads)
            @ np.linalg.solve(_covariance(w, spreads), offset)
            for at, w, offset, rate in zip(
                label_times, worn(fit), offsets(fit), np.exp(fit[_RATES]), strict=True
            )
        ]

    def misfit(fit: Floats, spreads: Floats, roots: list[Floats]) -> Floats:
        parts = [
            solve_triangular(root, each, lower=True) for root, each in zip(roots, offsets(fit), strict=True)
        ]
        parts += [
            (fit[: _RATES.start] - _USUAL_SHAPE) / _SHAPE_DOUBT,
            fit[_RATES] / spreads[0],
            [100 * fit[_RATES].mean()],
        ]
        if signal_misfit:
            parts.append(signal_misfit([_bent(each, fit[_BEND], scale) for each in labels(fit, spreads)]))
        return np.concatenate(parts)

    fit, spreads = np.append(_USUAL_SHAPE, np.zeros(len(lives))), np.exp(_USUAL_SPREADS)
    if start:
        fit, spreads = start.parameters, start.spreads
    free = np.full(len(lives), 5.0)
    bounds = np.append(_LOWEST, -free), np.append(_HIGHEST, free)
    for _ in range(1 if start else 3):
        roots = [np.linalg.cholesky(_covariance(each, spreads)) for each in worn(fit)]
        fit = least_squares(misfit, fit, bounds=bounds, args=(spreads, roots), ftol=1e-4, x_scale="jac").x
        spreads = _fit_spreads(times, offsets(fit), fit)

    oldest = 1.05 * max(t[-1] * rate for t, rate in zip(times, np.exp(fit[_RATES]), strict=True))
    wear = scale * _curve(_AGES, fit, straight_from=max(oldest, 1.05))
    doubt = np.sqrt(1 + 1 / len(lives))  # the mean of a few lives is uncertain too
    growth = Growth(
        quantity,
        unit,
        _AGES,
        wear,
        life_strokes,
        float(spreads[0] * doubt),
        float(scale * np.hypot(spreads[1] * doubt, spreads[3] / np.sqrt(len(lives)))),
        float(scale * max(spreads[2], _LEAST_PATH) * doubt),
        float(scale * spreads[3]),
        *_stages(wear),
    )
    return GrowthFit(growth, labels(fit, spreads), scale, fit, spreads)


def _bent(wear: Floats, bend: float, scale: float) -> Floats:
    """A parabola over the inspected range, and straight beyond it."""
    share = wear / scale - 0.5
    inside = np.clip(share, -0.5, 0.5)
    bent: Floats = wear + scale * bend * inside * (2 * share - inside)
    return bent


def _curve(age: Floats, fit: Floats, straight_from: float = np.inf) -> Floats:
    """Past the oldest life that was seen it runs straight on, since a power would soon be absurd."""
    new, run_in, log_tau, steady, late, power = fit[:_BEND]
    seen = np.minimum(age, straight_from)
    late_part = seen**power + power * seen ** (power - 1) * (age - seen)
    wear: Floats = new - run_in * np.expm1(-age / np.exp(log_tau)) + steady * age + late * late_part
    return wear


def _worn(age: Floats, fit: Floats) -> Floats:
    """As a share of a life's wear. A tool strays from the curve as it wears, not as time passes."""
    worn: Floats = (_curve(age, fit) - fit[0]) / (_curve(np.ones(1), fit) - fit[0])
    return worn


def _path(first: Floats, second: Floats, spreads: Floats) -> Floats:
    covariance: Floats = spreads[1] ** 2 + spreads[2] ** 2 * np.minimum.outer(first, second)
    return covariance


def _covariance(worn: Floats, spreads: Floats) -> Floats:
    covariance: Floats = _path(worn, worn, spreads) + spreads[3] ** 2 * np.eye(len(worn))
    return covariance


def _fit_spreads(times: list[Floats], offsets: list[Floats], fit: Floats) -> Floats:
    """By maximum likelihood, with each life's rate integrated out."""
    lives = []
    for t, offset, log_rate in zip(times, offsets, fit[_RATES], strict=True):
        age = t * np.exp(log_rate)
        by_rate = (_curve(age * 1.001, fit) - _curve(age, fit)) / 0.001
        lives.append((_worn(age, fit), offset + by_rate * log_rate, np.outer(by_rate, by_rate)))
    count = sum(map(len, times))
    unspent = max(count - 4, 0) / count  # the curve has used up some of the inspections

    def cost(logs: Floats) -> float:
        spreads, total = np.exp(logs), float(np.square((logs - _USUAL_SPREADS) / _SPREAD_DOUBT).sum())
        for worn, offset, by_rate in lives:
            covariance = _covariance(worn, spreads) + spreads[0] ** 2 * by_rate
            total += offset @ np.linalg.solve(covariance, offset) + unspent * np.linalg.slogdet(covariance)[1]
        return total

    limits = [(usual - 2.5, usual + 3.5) for usual in _USUAL_SPREADS]
    spreads: Floats = np.exp(minimize(cost, _USUAL_SPREADS, bounds=limits, options={"ftol": 1e-5}).x)
    return spreads


def _stages(wear: Floats) -> tuple[float, float | None]:
    slope = (np.diff(wear) / np.diff(_AGES))[_AGES[1:] <= 1.2]
    steady = np.flatnonzero(slope <= _STAGE_SLOPE * slope.min())
    accelerates = steady[-1] < len(slope) - 1
    return float(wear[steady[0]]), float(wear[steady[-1] + 1]) if accelerates else None
