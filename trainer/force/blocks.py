"""Means over runs of strokes. The tracker averages its evidence, so models are fitted to averages too."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from edge_agent.types import Floats, Ints
from trainer.stations import StationLife

Split: TypeAlias = tuple[list[int], list[int]]  # the lives to train on, and those to hold out

_BLOCKS_PER_LIFE = 80
_LEAST_STROKES = 4


@dataclass(frozen=True)
class Blocks:
    starts: Ints  # into the life's strokes
    stop: int
    at: Floats  # the mean stroke number of each

    def means(self, values: Floats) -> Floats:
        """(strokes, ...) to (blocks, ...)"""
        counts = np.diff(self.starts, append=self.stop)
        means: Floats = (np.add.reduceat(values[: self.stop], self.starts, axis=0).T / counts).T
        return means


def blocks_of(life: StationLife) -> Blocks:
    """Up to just past the last inspection: the wear of later strokes is a guess."""
    stop = max(_LEAST_STROKES, int(life.numbers.searchsorted(1.05 * life.inspected_at[-1], side="right")))
    count = max(1, min(_BLOCKS_PER_LIFE, stop // _LEAST_STROKES))
    starts = np.arange(count) * stop // count
    return Blocks(starts, stop, Blocks(starts, stop, np.empty(0)).means(life.numbers.astype(float)))


def equal_lives(lives: Sequence[Floats]) -> Floats:
    """A weight for each block of all lives, by which each life counts the same."""
    lengths = np.array([len(each) for each in lives])
    return np.repeat(1 / lengths / len(lives), lengths)


def folds(count: int, most: int) -> list[Split]:
    """One life is held out at a time, or several where there are many."""
    groups = min(count, most) if count > 1 else 0
    return [
        ([i for i in range(count) if i % groups != group], list(range(group, count, groups)))
        for group in range(groups)
    ]
