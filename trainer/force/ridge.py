"""Ridge regression from block means to wear, for many penalties at once."""

from collections.abc import Sequence

import numpy as np

from edge_agent.types import Floats
from trainer.force.blocks import equal_lives


class Ridge:
    """The inputs are decomposed once, so that labels and penalty are cheap."""

    def __init__(self, inputs: Sequence[Floats]) -> None:
        stacked, self._weight = np.concatenate(inputs), equal_lives(inputs)
        self._mean = self._weight @ stacked
        self._rows = rows = np.sqrt(self._weight)[:, None] * (stacked - self._mean)
        if len(rows) > rows.shape[1]:  # several times quicker, and the penalties lie far above its rounding
            self._variances, self._directions = np.linalg.eigh(rows.T @ rows)
        else:
            _, singular, right = np.linalg.svd(rows, full_matrices=False)
            self._variances, self._directions = singular**2, right.T

    def solve(self, labels: Sequence[Floats], penalties: Floats) -> tuple[Floats, Floats]:
        """The weights (inputs, penalties) and the intercepts."""
        wear = np.concatenate(labels)
        mean = self._weight @ wear
        along = (np.sqrt(self._weight) * (wear - mean)) @ self._rows @ self._directions
        weights = self._directions @ (along[:, None] / (self._variances[:, None] + penalties))
        return weights, mean - self._mean @ weights
