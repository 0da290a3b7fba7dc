"""Training, validation and test pictures that share no part, no life and no copy of a picture."""

import hashlib
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from edge_agent.errors import InputError
from edge_agent.types import Ints
from trainer.images.crops import Crops

_THUMBNAIL_PX = 24
_NEIGHBOURS = 12
_COPY = 0.2  # of the distance to a picture's twelfth neighbour
_BLOCK = 256
_ONE_IN = 10  # groups, each for validation and test


@dataclass(frozen=True)
class Split:
    """Numbers of pictures."""

    training: Ints
    validation: Ints  # stops the training, and calibrates
    test: Ints


def find_copies(crops: Crops, among: Ints) -> Ints:
    """(pairs, 2): the same picture, even if saved again, resized or brightened.

    All photos from a rigid mount are alike, so a copy is told by being much nearer than other neighbours.
    """
    first: dict[bytes, int] = {}
    pairs = [(first.setdefault(hashlib.sha256(crops[i].tobytes()).digest(), i), i) for i in among]
    distinct = np.array(list(first.values()))
    size = (_THUMBNAIL_PX, _THUMBNAIL_PX)
    greys = (cv2.cvtColor(crops[i], cv2.COLOR_BGR2GRAY).astype(np.float32) for i in distinct)
    small = np.array(
        [cv2.resize(grey, size, interpolation=cv2.INTER_AREA).ravel() for grey in greys], np.float32
    )
    small -= small.mean(axis=1, keepdims=True)
    small /= np.linalg.norm(small, axis=1, keepdims=True) + 1e-6
    count = min(_NEIGHBOURS, len(small) // 4)
    for start in range(0, len(small), _BLOCK):
        squared = 2 - 2 * small[start : start + _BLOCK] @ small.T
        usual = np.partition(squared, count, axis=1)[:, count : count + 1]
        rows, columns = np.nonzero(squared < _COPY**2 * usual)
        pairs += zip(distinct[start + rows], distinct[columns], strict=True)
    return np.array(sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]}), int).reshape(
        -1, 2
    )


def join(groups: Ints, copies: Ints) -> Ints:
    """Groups that share a picture become one."""
    count = int(groups.max()) + 1
    links = coo_array((np.ones(len(copies)), tuple(groups[copies].T)), shape=(count, count))
    joined: Ints = connected_components(links, directed=False)[1][groups]
    return joined


def deal(groups: Ints, classes: Ints, hands: int, seed: int) -> Ints:
    """Each picture's hand, from 0. Whole groups are dealt in turn, class by class."""
    _, groups = np.unique(groups, return_inverse=True)
    mean_class = np.bincount(groups, classes) / np.bincount(groups)
    order = np.lexsort((np.random.default_rng(seed).random(len(mean_class)), np.rint(mean_class)))
    return (np.argsort(order) % hands)[groups]


def split(groups: Ints, classes: Ints, among: Ints, seed: int, what: str) -> Split:
    """A tenth each for validation and test, and more of a small set."""
    groups, classes = groups[among], classes[among]
    count = len(np.unique(groups))
    if count < 3:
        raise InputError(
            f"Training, validation and test each need a {what} of their own, and these pictures show {count}."
        )
    per_class = count if what == "life" else count // len(np.unique(classes))
    hands = int(np.clip(per_class, 3, _ONE_IN))
    hand = deal(groups, classes, hands, seed)
    validation, test = hand == hands // 2, hand == (hands // 4 if hands > 3 else 2)
    return Split(among[~validation & ~test], among[validation], among[test])
