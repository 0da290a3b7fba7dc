"""Picks one pulse a cycle from all the pulses on the lead channel."""

import numpy as np

from edge_agent.force.detect.pulses import Pulse
from edge_agent.types import Floats

MOST_TALL_PULSES = 8  # in one stroke


def anchors(found: list[Pulse], shortest_cycle: float, cam_cycle: float | None) -> tuple[list[Pulse], float]:
    """The first tall pulse of each stroke, and the pattern's `outgrown`. Lengths are in bins."""
    usual = _usual_height(found)
    share = _tall_share(np.array([pulse.height for pulse in found]) / usual)
    tall = [pulse for pulse in found if pulse.height > share * usual]
    first, count = _grouping(tall, shortest_cycle, cam_cycle)
    heights = np.array([pulse.height for pulse in tall[first:]])
    tallest = max(np.median(heights[member::count]) for member in range(count))
    return tall[first::count], float(tallest / np.median(heights[::count])) * min(1.5, 1 / share)


def _usual_height(found: list[Pulse]) -> float:
    """The height of the main pulses. The very highest may be double sheets."""
    ranked = sorted(found, key=lambda pulse: -pulse.height)
    top = ranked[0]
    alike = [p for p in ranked if p.height > 0.3 * top.height and 0.6 < p.width / top.width < 1.6]
    return alike[min(len(alike) - 1, max(1, len(alike) // 6))].height


def _tall_share(shares: Floats) -> float:
    """A dividing line that no pulse's height comes near, so that each falls on the same side every time."""
    steps = np.log(np.sort(np.concatenate([[0.4, 0.9], shares[(shares > 0.4) & (shares < 0.9)]])))
    widest = int(np.diff(steps).argmax())
    return float(np.exp(steps[widest : widest + 2].mean()))


def _grouping(tall: list[Pulse], shortest_cycle: float, cam_cycle: float | None) -> tuple[int, int]:
    """Which tall pulse begins the first whole stroke, and how many make a stroke."""
    table = np.array([(pulse.rise, pulse.width, pulse.height) for pulse in tall])
    for count in range(2, min(MOST_TALL_PULSES, len(tall)) + 1):
        for first in range(min(count, len(tall) - count + 1)):
            whole = (len(tall) - first) // count
            if len(tall) > count and whole < 2:
                continue
            groups = table[first : first + whole * count].reshape(whole, count, 3)
            if _are_strokes(groups, shortest_cycle, cam_cycle):
                return first, count
    return 0, 1


def _are_strokes(groups: Floats, shortest_cycle: float, cam_cycle: float | None) -> bool:
    """Whether (groups, pulses, 3) repeat as units, rather than being like strokes at uneven intervals."""
    rises, widths = groups[..., 0], groups[..., 1]
    inner = np.diff(rises, axis=1)
    if len(groups) == 1:
        unlike = widths.max() > 1.6 * widths.min() and inner.max() < 4 * widths.max()
        return bool(unlike or inner.max() < max(shortest_cycle, 2 * widths.max()))
    outer = rises[1:, 0] - rises[:-1, -1]
    if (outer < 1.05 * inner[:-1].max(axis=1)).any() or (inner.max(axis=0) > 1.25 * inner.min(axis=0)).any():
        return False
    if cam_cycle is not None:
        return bool(np.median(np.diff(rises[:, 0])) < 1.3 * cam_cycle)
    if inner.max() < max(shortest_cycle, 3 * widths.max()):
        return True
    sizes = np.log(groups[..., 1:])
    sizes -= sizes.mean(axis=1, keepdims=True)
    contrast, scatter = np.ptp(sizes.mean(axis=0), axis=0), sizes.std(axis=0).max(axis=0)
    return bool((contrast > np.maximum(0.05 if len(groups) > 2 else 0.2, 6 * scatter)).any())
