"""Pulses: places where a trace rises and comes down again."""

from collections.abc import Iterator
from typing import NamedTuple

from edge_agent.force.detect.traces import binned, despiked
from edge_agent.types import Floats

FOOT = 0.25  # humps belong to one pulse while the trace stays above this share of its height


class Pulse(NamedTuple):
    rise: float  # the bin at which it passes half its height on the way up
    fall: float
    height: float

    @property
    def width(self) -> float:
        return self.fall - self.rise


def pulses(trace: Floats, heights: Floats, floor: float) -> Iterator[Pulse]:
    """The pulses higher than `floor`, in order. `heights` is the trace's prominence."""
    above = heights > floor
    edges = ((above[1:] != above[:-1]).nonzero()[0] + 1).tolist()  # prominence is zero at both ends
    done, last_fall = 0, -1.0
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        while (start := max(start, done)) < stop and (height := float(heights[start:stop].max())) > floor:
            first, last = _first_hump(heights, start, stop, height)
            pulse, done = _measure(trace, heights, first, last), last + 1
            is_shoulder = trace[int(pulse.rise) : int(pulse.fall) + 1].max() > trace[first : last + 1].max()
            if pulse.rise > last_fall and not is_shoulder:
                last_fall = pulse.fall
                yield pulse


def _first_hump(heights: Floats, start: int, stop: int, height: float) -> tuple[int, int]:
    """The first and last bin of the first stretch above the foot that reaches half the height."""
    first = start + int((heights[start:stop] > height / 2).argmax())
    last = first + int((heights[first:] <= FOOT * height).argmax()) - 1
    return first, last


def _measure(trace: Floats, heights: Floats, first: int, last: int) -> Pulse:
    peak = first + int(heights[first : last + 1].argmax())
    height = float(heights[peak])
    half = float(trace[peak]) - height / 2
    (upper,) = (trace[first : last + 1] > half).nonzero()
    rise, fall = first + int(upper[0]), first + int(upper[-1])
    while trace[rise - 1] > half and rise > 1:
        rise -= 1
    while trace[fall + 1] > half and fall < len(trace) - 2:
        fall += 1
    return Pulse(
        rise - _share(trace[rise], trace[rise - 1], half),
        fall + _share(trace[fall], trace[fall + 1], half),
        height,
    )


def _share(inside: float, outside: float, level: float) -> float:
    """How far from one bin towards the next the trace crosses the level."""
    return float((inside - level) / (inside - outside)) if outside <= level else 1.0


def is_jump(samples: Floats, position: float, width: float, change: float, slack: int) -> bool:
    """Whether an edge of a pulse makes much of its `change` at once, where a force takes time. In samples."""
    size = max(1, int(width / 100))
    reach = 3 * size + 2 * slack
    near = despiked(binned(samples[max(0, int(position) - reach) : int(position) + reach + 1], size))
    share = min(0.9, max(0.4, 45 * size / width))
    return width > 16 and bool(((near[2:] - near[:-2]) / change > share).any())
