"""Judges from the signal whether a stream of bare 16-bit words has lost its place."""

import numpy as np

from edge_agent.types import Ints

NEIGHBOURS = 8  # scans on each side of a step, which show how much the signal moves anyway
CONTEXT = 2 * NEIGHBOURS + 2  # scans that two successive calls should share
_ROUGHER = 1.25
_FEWEST_BITS = 60  # of evidence, so that a single step is never enough
_STEP_MOVES = 40
_STILL, _RESTLESS = 0.1, 0.35  # shares of the scans in which a word changes


def is_misaligned(stream: bytes, entries: int, *, ends_in_switch: bool) -> bool:
    """Takes whole scans. `ends_in_switch` says that the last word of each is a digital port."""
    words = np.frombuffer(stream, "<i2").reshape(-1, entries)
    if ends_in_switch:
        changing = (words[1:] != words[:-1]).mean(axis=0)
        if changing[:-1].max() < _STILL and len(np.unique(words[:, -1])) <= 2:
            return False  # a bouncing switch beside saturated channels is smoother one byte on, too
        if changing[-1] > _RESTLESS and changing[:-1].min() < _STILL:
            return True
    return _lost_a_byte(stream, entries) or _lost_a_word(words)


def _lost_a_byte(stream: bytes, entries: int) -> bool:
    """Whether the words are far smoother when read one byte on. Out of place, noise is in the high byte."""
    count = (len(stream) - 1) // (2 * entries) * entries
    as_read, shifted = (
        _roughness(np.frombuffer(stream, "<i2", count, offset).reshape(-1, entries)) for offset in (0, 1)
    )
    return as_read > _ROUGHER * shifted + _FEWEST_BITS


def _lost_a_word(words: Ints) -> bool:
    """Whether the columns of (scans, entries) take over each other's levels from one scan to the next."""
    scans, entries = words.shape
    if entries == 1 or scans < CONTEXT + 1:
        return False
    levels = words.astype(np.int32)
    moves = np.abs(levels[1:] - levels[:-1]).max(axis=1)
    # The scan in which the loss lies is part old and part new, so the step is taken across it.
    steps = (moves[1:] + moves[:-1])[NEIGHBOURS:-NEIGHBOURS]
    at = NEIGHBOURS + int(steps.argmax())
    usual = max(1, moves[at - NEIGHBOURS : at].max(), moves[at + 2 : at + 2 + NEIGHBOURS].max())
    before, after = levels[at], levels[at + 2]
    return bool(np.abs(after - before).max() > _STEP_MOVES * usual) and any(
        np.abs(np.roll(after, turn) - before).max() <= 2 * usual for turn in range(1, entries)
    )


def _roughness(words: Ints) -> float:
    """The bits that it takes to write down the second differences."""
    levels = words.astype(np.float32)
    bends = levels[2:] + levels[:-2] - 2 * levels[1:-1]
    return float(np.frexp(bends)[1].sum())
