"""Ridge regression from block means to wear, for many penalties and left-out lives at once."""

from collections.abc import Sequence

import numpy as np

from edge_agent.types import Floats


class Ridge:
    """Each life weighs the same. The inputs are decomposed once, so that labels and penalty are cheap."""

    def __init__(self, inputs: Sequence[Floats]) -> None:
        stacked = np.concatenate(inputs)
        self._weight = np.concatenate([np.full(len(each), 1 / len(each)) for each in inputs]) / len(inputs)
        self._mean = self._weight @ stacked
        root = np.sqrt(self._weight)[:, None]
        left, self._singular, self._right = np.linalg.svd(root * (stacked - self._mean), full_matrices=False)
        self._project = (root * left).T

    def solve(self, labels: Sequence[Floats], penalty: float) -> tuple[Floats, float]:
        """The weights and the intercept."""
        wear = np.concatenate(labels)
        mean = self._weight @ wear
        weights = (
            self._project @ (wear - mean) * self._singular / (self._singular**2 + penalty)
        ) @ self._right
        return weights, float(mean - self._mean @ weights)
