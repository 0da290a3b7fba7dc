"""The phases of a blanking stroke, found once on a tool's typical curve."""

from itertools import pairwise
from typing import TypeAlias

import numpy as np

from edge_agent.types import Floats

Span: TypeAlias = tuple[float, float]

WHOLE = "whole"
FINE_BLANKING = ("clamping", "blanking", "pre_stripping", "stripping")
SHEAR_BLANKING = ("punch", "push", "withdraw")
CUTTING = ("blanking", "punch")
STRIPPING = ("stripping", "withdraw")

_UNLOADED = 0.05  # of the peak
_MIN_SHARE = 0.03  # of the stroke, for any phase


def find_phases(typical: Floats, positions: Floats, span: Span) -> dict[str, Span]:
    """Splits `span`. The curve has a peak of 1, its rise at position 0 and its withdrawal dip at 1."""
    dip = min(int(positions.searchsorted(1.0)), len(positions) - 1)
    load_end = int(np.flatnonzero(typical[:dip] > 0.5).max(initial=0))
    dip_start = int(np.flatnonzero(typical[:dip] > 0.1 * typical[dip]).max(initial=0))
    unloaded = load_end + int((typical[load_end:] < _UNLOADED).argmax())
    shortest = _MIN_SHARE * (span[1] - span[0])
    pull_start = float(positions[dip_start])
    cuts = [min(float(positions[unloaded]), pull_start - 1.5 * shortest), pull_start]
    names: tuple[str, ...] = SHEAR_BLANKING
    if (valley := _valley_after_clamping(typical)) is not None:
        names, cuts = FINE_BLANKING, [float(positions[valley]), *cuts]
    spans = list(pairwise([span[0], *cuts, span[1]]))
    if any(stop - start < shortest for start, stop in spans):
        return {}
    return dict(zip(names, spans, strict=True))


def _valley_after_clamping(typical: Floats) -> int | None:
    before_cut = typical[: int((typical > 0.8).argmax()) + 1]
    sag = np.maximum.accumulate(before_cut) - before_cut
    return int(sag.argmax()) if sag.max() > 0.04 else None
