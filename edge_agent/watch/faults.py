"""Names what is wrong with one channel of a stroke."""

import math
from dataclasses import dataclass

from edge_agent.results import AnomalyKind
from edge_agent.watch.envelope import ChannelWatch, Look

_EMPTY_GAIN = 0.2
_DOUBLE_SHEET_GAIN = 1.45
_PEAK_SPREADS = 6.0


@dataclass(frozen=True)
class WatchLimits:
    """Shares of the peak, or of the usual withdrawal force for `friction`."""

    teach_strokes: int
    peak: float
    envelope: float
    coil_step: float
    friction: float


def peak_limit(watch: ChannelWatch, limits: WatchLimits) -> float:
    """The set limit, or more for a channel that scatters beyond it by nature."""
    return max(limits.peak, _PEAK_SPREADS * math.sqrt(watch.peak_variance))


def fault(seen: Look, peak: float, limits: WatchLimits) -> AnomalyKind | None:
    """`peak` is the share by which the peak may differ from the usual one."""
    if seen.gain < _EMPTY_GAIN:
        return "empty_stroke"
    if seen.gain < 1 - max(peak, limits.coil_step):
        return "broken_punch"
    late_excess = seen.over > limits.envelope and seen.over_late
    if seen.gain > max(_DOUBLE_SHEET_GAIN, 1 + peak) and not (late_excess and seen.under > 0.25):
        return "double_sheet"
    if late_excess:
        return "slug"
    if abs(seen.gain - 1) > peak:
        return "overload" if seen.gain > 1 else "underload"
    return "shape" if max(seen.over, seen.under) > limits.envelope else None


def like_new_coil(looks: list[Look], limits: WatchLimits) -> bool:
    """Another coil scales every channel alike, by a limited amount, and keeps the curve's shape."""
    gains = [seen.gain for seen in looks]
    return (
        all(abs(gain - 1) <= limits.coil_step for gain in gains)
        and max(gains) - min(gains) <= 1.5 * limits.peak
        and all(max(seen.over, seen.under) <= limits.envelope for seen in looks)
    )
