"""Picks one pulse a cycle from all the pulses on the lead channel."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edge_agent.force.detect.pattern import BEAT_SHARE
from edge_agent.force.detect.pulses import Pulse
from edge_agent.types import Bools, Floats, Ints

BEAT_OUTGROWN = 1.15
MOST_TALL_PULSES = 8  # in one stroke


def anchors(found: list[Pulse], shortest_cycle: float, cam_cycle: float | None) -> tuple[list[Pulse], float]:
    """The first tall pulse of each stroke, and the pattern's `outgrown`. Lengths are in bins."""
    usual = _usual_height(found)
    share = _tall_share(np.array([pulse.height for pulse in found]) / usual)
    tall = [pulse for pulse in found if pulse.height > share * usual]
    table = np.array([(pulse.rise, pulse.width, pulse.height) for pulse in tall])
    members: Ints = np.arange(len(tall))[:, None]
    for count in range(2, min(MOST_TALL_PULSES, len(tall)) + 1):
        groups = _groups(table, count)
        better = members.shape[1] == 1 or groups.size > members.size
        if len(groups) and better and _are_strokes(table[groups], shortest_cycle, cam_cycle):
            members = groups
    heights = np.median(table[members, 2], axis=0)
    return [tall[first] for first in members[:, 0]], float(heights.max() / heights[0]) * min(1.5, 1 / share)


def beat_anchors(found: list[Pulse], strength: Floats) -> tuple[list[Pulse], float]:
    """The same for a vibration, by its rhythm, since its bursts vary in height. Empty if it has none."""
    spectrum = np.fft.rfft(strength - strength.mean(), 2 * len(strength))
    echo = np.fft.irfft(np.abs(spectrum) ** 2)[: len(strength) // 3]
    first = int(np.argmax(np.append(echo, 0) < 0))
    if first == 0 or echo[first:].max() < 0.35 * echo[0]:
        return [], BEAT_OUTGROWN
    period = first + int(np.argmax(echo[first:] > 0.7 * echo[first:].max()))
    usual = _usual_height(found)
    chosen: list[Pulse] = []
    for pulse in sorted(found, key=lambda pulse: -pulse.height):
        if pulse.height > 0.4 * usual and all(abs(pulse.rise - o.rise) > BEAT_SHARE * period for o in chosen):
            chosen.append(pulse)
    return sorted(chosen), BEAT_OUTGROWN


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


def _groups(table: Floats, count: int) -> Ints:
    """(groups, count) rows of the table: runs with one spacing and longer pauses around them, if most are."""
    rises = table[:, 0]
    intervals = np.concatenate([[np.inf], np.diff(rises), [np.inf]])
    runs = sliding_window_view(intervals, count + 1)
    firsts = np.flatnonzero(np.minimum(runs[:, 0], runs[:, -1]) > 1.05 * runs[:, 1:-1].max(axis=1))
    groups: Ints = firsts[:, None] + np.arange(count)
    if len(groups) == 0:
        return groups
    spacing = np.log(np.diff(rises[groups], axis=1) / table[groups, 1].sum(axis=1, keepdims=True))
    usual: Bools = np.abs(spacing - np.median(spacing, axis=0)).max(axis=1) < 0.25
    groups = groups[usual]
    cut_off = min(firsts[0], count - 1) + min(len(rises) - count - firsts[-1], count - 1)
    repeated = len(groups) > 1 or len(rises) == count
    if repeated and groups.size >= 0.8 * (len(rises) - cut_off):
        return groups
    return np.zeros((0, count), int)


def _are_strokes(groups: Floats, shortest_cycle: float, cam_cycle: float | None) -> bool:
    """Whether (groups, pulses, 3) are strokes, rather than like strokes that come at uneven intervals."""
    rises, widths = groups[..., 0], groups[..., 1]
    inner = np.diff(rises, axis=1).max(axis=1)
    if cam_cycle is not None:
        return bool(np.median(rises[:, -1] - rises[:, 0]) < 0.8 * cam_cycle)
    if np.median(inner) < shortest_cycle:
        return True
    spacing = inner / widths.max(axis=1)
    if len(groups) == 1:
        return bool(spacing[0] < (4.0 if widths.max() > 1.6 * widths.min() else 2.0))
    if _scatter(np.log(spacing)) > 0.04:
        return False
    if np.median(spacing) < 3.5:
        return True
    sizes = np.log(groups[..., 1:])
    sizes -= sizes.mean(axis=1, keepdims=True)
    contrast = np.ptp(np.median(sizes, axis=0), axis=0)
    # Strokes differ in height by chance, but not in width, so heights need more groups to be believed.
    least = np.array([0.1, 0.1 if len(groups) > 3 else np.inf])
    return bool((contrast > np.maximum(least, 8 * _scatter(sizes).max(axis=0))).any())


def _scatter(values: Floats) -> Floats:
    """Along the first axis: how far from their median four in five values lie at most."""
    scatter: Floats = np.quantile(np.abs(values - np.median(values, axis=0)), 0.8, axis=0)
    return scatter
