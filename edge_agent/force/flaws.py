"""Faults of measurement that make a stroke unfit for estimating wear."""

import math

import numpy as np

from edge_agent.types import Floats, Signal

AT_FULL_SCALE = 0.999  # a converter's positive rail is one step short of its range
FEWEST_FLAT = 3  # two equal samples may just straddle a peak
FEWEST_SCATTERED = 8  # samples at the rail where a vibration only grazes it
FEWEST_LEVELS = 24  # a coarser channel has flat tops anyway
SMALLEST_CUT = 0.01  # of the swing; a short flat needs more, since chance makes those


def flaws(samples: Floats, signal: Signal) -> tuple[str, ...]:
    """The quality words for one stroke of (channels, samples): "missing_samples" and "clipped"."""
    if samples.size == 0:
        return ("missing_samples",)
    tops, bottoms = samples.max(axis=1).tolist(), samples.min(axis=1).tolist()
    missing = not all(map(math.isfinite, tops + bottoms))
    clipped = False
    for channel, (values, top, bottom) in enumerate(zip(samples, tops, bottoms, strict=True)):
        if missing:
            values = values[np.isfinite(values)]
            top, bottom = (float(values.max()), float(values.min())) if len(values) else (0.0, 0.0)
        if signal.full_scale is not None:
            clipped |= max(top, -bottom) >= AT_FULL_SCALE * signal.full_scale[channel]
        elif top > bottom:
            clipped = clipped or _is_rail(values, top, top - bottom) or _is_rail(values, bottom, top - bottom)
    return ("missing_samples",) * missing + ("clipped",) * clipped


def _is_rail(values: Floats, level: float, swing: float) -> bool:
    """Whether samples pile up at the extreme `level` as no peak, however broad or coarse, makes them."""
    (at,) = (values == level).nonzero()
    if len(at) < FEWEST_FLAT:
        return False
    depth = np.abs(values - np.float64(level))
    if min(depth[0], depth[-1]) < 0.05 * swing and at[-1] - at[0] > len(values) / 2:
        return False  # the idle level of a signal without noise
    ranked = np.sort(depth)
    steps = np.diff(ranked)
    steps = steps[steps > 0]
    if len(steps) < min(FEWEST_LEVELS, len(values) // 4):
        return False
    # A coarse converter or a short float has its widest steps far from zero, so take those by the extreme.
    step = float(steps[:8].min())
    beneath = int(np.searchsorted(ranked, 4.5 * step)) - len(at)
    if len(at) < 1.2 * beneath:
        return False
    changes = np.diff(depth)
    changed = np.flatnonzero(changes)
    if np.count_nonzero(np.diff(changed) > 2) > len(changed) / 2:
        return False  # the stairs of a slow sensor that holds each reading
    breaks = np.flatnonzero(np.diff(at) > 1)
    firsts, lasts = at[np.append(0, breaks + 1)], at[np.append(breaks, -1)]
    longest = int((lasts - firsts).argmax())
    first, last = int(firsts[longest]), int(lasts[longest])
    count = last - first + 1
    if count < FEWEST_FLAT:
        return len(at) >= FEWEST_SCATTERED and len(at) > 3 * beneath
    near = 3 + count // 100
    away = np.array([1 + count // 8, near, 3 * near])
    left, right = depth[np.maximum(first - away, 0)], depth[np.minimum(last + away, len(depth) - 1)]
    turns = np.count_nonzero(np.diff(changes[changed] > 0))
    if turns < len(values) / 10 and all(flank[1] - step < 0.13 * flank[2] for flank in (left, right)):
        return False  # a plateau without noise, which the flanks meet without a corner
    cut = (left[0] + right[0]) / away[0] * count / 8  # the top of a parabola with these flanks
    return bool(cut > SMALLEST_CUT * swing * (1 + 10 / count))
