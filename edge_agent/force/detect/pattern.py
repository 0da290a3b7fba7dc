"""What has been learned about the strokes of the mounted die."""

import math
from dataclasses import dataclass, replace

import numpy as np

from edge_agent.types import Floats

BINS_PER_PULSE = 12
BINS_PER_BURST = 6  # of a vibration, whose strength needs more averaging
REACH_WIDTHS = 4  # how far to each side a pulse's foot is sought
SAME_SPEED = 0.08  # pulse widths differ by this much, as a logarithm, at one speed
BEAT_SHARE = 0.72  # of a cycle: bursts of vibration that are closer than this are of one stroke
SHAPE_POINTS = 96
_SHAPE_GRID = np.linspace(0.0, 1.0, SHAPE_POINTS)
_LINES = np.vander(_SHAPE_GRID, 2)
_BLUR = np.maximum(0, 3 - np.abs(np.arange(SHAPE_POINTS)[:, None] - np.arange(SHAPE_POINTS))) / 9
_LEVELLER = np.eye(SHAPE_POINTS) - _LINES @ np.linalg.pinv(_LINES)


@dataclass(frozen=True, slots=True)
class Pattern:
    """Lengths are in samples. A stroke's anchor is the rise of its first tall pulse on the lead channel."""

    channel: int  # the lead channel
    polarity: int
    vibration: bool  # follow the strength of a vibration instead of the signal itself
    height: float  # of the anchor's pulse
    width: float
    before: float  # from the start of the load to the anchor
    after: float  # from the anchor to the end of the load
    margin: float  # idle signal on each side of the load
    period: float | None
    outgrown: float  # a pulse is only a forerunner if one this many times as high follows it
    outline: list[float]  # the lead channel over the load, in heights
    shape: list[float]  # the same as `shapes` gives it
    likeness: float  # the least correlation with the shape that raises no doubt
    unrest: list[float]  # per channel, the most movement between loads that raises no doubt

    @property
    def bin_size(self) -> int:
        return bin_size(self.width, self.vibration)

    @property
    def window(self) -> float:
        return self.before + self.after + 2 * self.margin

    @property
    def hold(self) -> float:
        """How long after an anchor there can be no other."""
        return max(self.after, BEAT_SHARE * self.period) if self.vibration and self.period else self.after

    @property
    def lookahead(self) -> float:
        """How much signal after a pulse it takes to judge it."""
        return max(self.after + self.margin, self.hold, 1.3 * self.before)

    def stretched(self, factor: float) -> "Pattern":
        """The same stroke on a press that runs `factor` times as slowly."""
        if factor == 1:
            return self
        return replace(
            self,
            width=self.width * factor,
            before=self.before * factor,
            after=self.after * factor,
            margin=self.margin * factor,
            period=self.period and self.period * factor,
        )

    def lengthened(self, width: float) -> "Pattern":
        """For a stroke whose pulse alone is much wider: it began early, so its load ends later."""
        if self.vibration or width < 1.2 * self.width:
            return self
        spare = self.period - self.window if self.period else self.margin
        return replace(self, after=self.after + max(0.0, min(width - self.width, spare)))

    def adapted(self, height: float, width: float) -> "Pattern":
        """Moved a little towards one more stroke. Wear widens the pulse without slowing the press."""
        ratio = width / self.width
        worn = not self.vibration and abs(math.log(ratio)) > 0.9 * SAME_SPEED
        return replace(
            self,
            height=self.height * (height / self.height) ** 0.1,
            width=self.width * ratio**0.1 if worn else self.width,
        )


def bin_size(width: float, vibration: bool) -> int:
    return max(1, int(width / (BINS_PER_BURST if vibration else BINS_PER_PULSE)))


def outlines(trace: Floats, starts: Floats, stops: Floats) -> Floats:
    """(spans, SHAPE_POINTS): the trace over each span of bins, less the line from its start to its end."""
    points = starts[:, None] + (stops - starts)[:, None] * _SHAPE_GRID
    outline: Floats = np.interp(points, np.arange(len(trace)), trace)
    outline -= outline[:, :1] + (outline[:, -1:] - outline[:, :1]) * _SHAPE_GRID
    return outline


def shapes(relative_outlines: Floats) -> Floats:
    """Unit vectors without offset or tilt, blurred against ringing, compressed so that small peaks count."""
    shape = np.arcsinh(8 * relative_outlines @ _BLUR) @ _LEVELLER
    unit: Floats = shape / (np.sqrt((shape * shape).sum(axis=1, keepdims=True)) + 1e-12)
    return unit
