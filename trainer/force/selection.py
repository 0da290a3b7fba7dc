"""Chooses among ridge regressions by their error on lives that were left out."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from edge_agent.types import Floats
from trainer.force.blocks import Split
from trainer.force.calibration import response
from trainer.force.ridge import Ridge

_PENALTIES = 10.0 ** np.arange(-6.5, -0.4, 0.5)
_ONE_LIFE_PENALTY = 1e-4
_NEARLY_BEST = 1.12  # models whose error is within this of the best are averaged


class Candidate:
    """Some of the views, in one basis (all inputs, regressors)."""

    def __init__(
        self, views: tuple[int, ...], basis: Floats, means: Sequence[Floats], splits: Sequence[Split]
    ) -> None:
        self.views, self._basis, self._splits = views, basis, splits
        self._inputs: list[Floats] = [each @ basis for each in means]
        self._whole = Ridge(self._inputs)
        self._without = [Ridge([self._inputs[i] for i in kept]) for kept, _ in splits]

    def weights(self, penalty: float, fold: int | None, labels: Sequence[Floats]) -> Floats:
        """For all inputs. `labels` are of the lives that the fold keeps."""
        ridge = self._whole if fold is None else self._without[fold]
        return self._basis @ ridge.solve(labels, np.array([penalty]))[0][:, 0]

    def errors(self, labels: Sequence[Floats]) -> list[float]:
        """For each of the penalties."""
        readings = list(labels)
        for ridge, (kept, held_out) in zip(self._without, self._splits, strict=True):
            weights, intercepts = ridge.solve([labels[i] for i in kept], _PENALTIES)
            for i in held_out:
                readings[i] = self._inputs[i] @ weights + intercepts
        return [response([each[:, k] for each in readings], labels)[2] for k in range(len(_PENALTIES))]


class Member(NamedTuple):
    candidate: Candidate
    penalty: float


Team: TypeAlias = list[Member]


def nearly_best(candidates: Sequence[Candidate], labels: Sequence[Floats]) -> Team:
    """Best first. A few lives rank close candidates by chance, and their mean is steadier than any one."""
    if len(labels) == 1:
        return [Member(each, _ONE_LIFE_PENALTY) for each in candidates if each.views == candidates[0].views]
    tried = [Member(each, float(penalty)) for each in candidates for penalty in _PENALTIES]
    errors = np.concatenate([each.errors(labels) for each in candidates])
    return [tried[i] for i in np.argsort(errors, kind="stable") if errors[i] <= _NEARLY_BEST * errors.min()]


def averaged(team: Team, fold: int | None, labels: Sequence[Floats]) -> Floats:
    weights: Floats = np.mean([each.weights(penalty, fold, labels) for each, penalty in team], axis=0)
    return weights
