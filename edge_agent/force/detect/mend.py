"""Fills holes in a trace with the usual load, where the signal around them shows that one was there."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edge_agent.force.detect.pattern import SHAPE_POINTS, Pattern
from edge_agent.types import Bools, Floats

LEAST_SEEN = 0.08  # of the load's height: with less left outside the hole, there is no telling
LEAST_LIKENESS = 0.9
GAINS = (0.25, 3.0)


def mend(trace: Floats, missing: Bools, pattern: Pattern) -> int | None:
    """Changes the trace in place. Gives the start of the first hole that needs more signal after it."""
    size = pattern.bin_size
    length = round((pattern.before + pattern.after) / size)
    margin = round(pattern.margin / size)
    load = np.interp(np.linspace(0, SHAPE_POINTS - 1, length), np.arange(SHAPE_POINTS), pattern.outline)
    usual = np.pad(load * pattern.height, margin)
    edges = np.flatnonzero(np.diff(missing, prepend=False, append=False)).tolist()
    waiting = None
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        if stop - start > length or (stop - start < pattern.width / size / 5 and stop < len(trace)):
            continue
        _fill(trace, missing, start, stop, usual)
        if waiting is None and stop + length > len(trace):
            waiting = start
    return waiting


def _fill(trace: Floats, missing: Bools, start: int, stop: int, usual: Floats) -> None:
    """Fits gain and offset to what is seen, at every place where the window would overlap the hole."""
    length = len(usual)
    known = np.pad(np.where(missing, np.nan, trace - trace[start]), length, constant_values=np.nan)
    spans = sliding_window_view(known[start + 1 : stop + 2 * length - 1], length)
    seen = ~np.isnan(spans)
    values, count = np.nan_to_num(spans), np.maximum(seen.sum(axis=1), 1)
    value_means, usual_means = values.sum(axis=1) / count, seen @ usual / count
    shared = values @ usual - count * value_means * usual_means
    own = (values**2).sum(axis=1) - count * value_means**2 + 1e-300
    expected = seen @ usual**2 - count * usual_means**2 + 1e-300
    gains = shared / expected
    telling = np.ptp(seen * usual, axis=1) > LEAST_SEEN * usual.max()
    fits = telling & (count > length / 3) & (gains > GAINS[0]) & (gains < GAINS[1])
    fits &= gains * shared > LEAST_LIKENESS**2 * own
    if not fits.any():
        return
    best = int(np.where(fits, gains * shared / own * count, 0).argmax())
    fitted = trace[start] + value_means[best] + gains[best] * (usual - usual_means[best])
    trace[start:stop] = np.interp(
        np.arange(start, stop) - (start + 1 + best - length), np.arange(length), fitted
    )
