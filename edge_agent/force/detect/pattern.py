"""What has been learned about the strokes of the mounted die."""

from dataclasses import dataclass, replace

import numpy as np

from edge_agent.types import Floats

BINS_PER_PULSE = 12
BINS_PER_BURST = 6  # of a vibration, whose strength needs more averaging
REACH_WIDTHS = 4  # how far to each side a pulse's foot is sought
SHAPE_POINTS = 96
_SHAPE_GRID = np.linspace(0.0, 1.0, SHAPE_POINTS)
_RAMP = (_SHAPE_GRID - 0.5) / np.linalg.norm(_SHAPE_GRID - 0.5)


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
    shape: list[float]  # the lead channel over the load, as `shapes` gives it
    likeness: float  # the least correlation with the shape that raises no doubt
    unrest: list[float]  # per channel, the most movement between loads that raises no doubt

    @property
    def bin_size(self) -> int:
        return bin_size(self.width, self.vibration)

    @property
    def window(self) -> float:
        return self.before + self.after + 2 * self.margin

    def stretched(self, factor: float) -> "Pattern":
        """The same stroke on a press that runs `factor` times as slowly."""
        return replace(
            self,
            width=self.width * factor,
            before=self.before * factor,
            after=self.after * factor,
            margin=self.margin * factor,
            period=self.period and self.period * factor,
        )


def bin_size(width: float, vibration: bool) -> int:
    return max(1, int(width / (BINS_PER_BURST if vibration else BINS_PER_PULSE)))


def outlines(trace: Floats, starts: Floats, stops: Floats) -> Floats:
    """(spans, SHAPE_POINTS): the trace resampled over each span of bins."""
    points = starts[:, None] + (stops - starts)[:, None] * _SHAPE_GRID
    resampled: Floats = np.interp(points, np.arange(len(trace)), trace)
    return resampled


def shapes(trace: Floats, starts: Floats, stops: Floats, height: float) -> Floats:
    """Outlines of unit length without offset or tilt, compressed so that small peaks count too."""
    outline = outlines(trace, starts, stops)
    outline -= outline[:, :1] + (outline[:, -1:] - outline[:, :1]) * _SHAPE_GRID
    outline = np.arcsinh(outline * (8 / height))
    outline -= outline.sum(axis=1, keepdims=True) / SHAPE_POINTS + (outline @ _RAMP)[:, None] * _RAMP
    unit: Floats = outline / (np.sqrt((outline * outline).sum(axis=1, keepdims=True)) + 1e-12)
    return unit
