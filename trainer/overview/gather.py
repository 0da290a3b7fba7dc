"""One pass over a recording, keeping no more than a description and a plot need."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from edge_agent.force.detect import detect
from edge_agent.readers import Recording
from edge_agent.types import Block, Gap, Stroke
from trainer.lives import thin

_FIRST_SAMPLES = 1 << 21  # kept as they are, for the close-up
_OUTLINE_POINTS = 4000
_GAPS_KEPT = 200


@dataclass
class Overview:
    samples: int = 0
    missing_samples: int = 0
    largest: float = 0.0  # of any one channel
    first_blocks: list[Block] = field(default_factory=list)
    outline: list[tuple[float, float, float]] = field(default_factory=list)  # time, lowest and highest force
    gap_count: int = 0
    gaps: list[Gap] = field(default_factory=list)
    strokes: tuple[Stroke, ...] = ()  # a few, from all over
    # Of every stroke:
    times_s: "array[float]" = field(default_factory=lambda: array("d"))
    lengths: "array[int]" = field(default_factory=lambda: array("q"))
    elapsed: "array[int]" = field(default_factory=lambda: array("q"))
    peaks: "array[float]" = field(default_factory=lambda: array("d"))


def gather(recording: Recording) -> Overview:
    seen = Overview()

    def events() -> Iterator[Block | Gap | Stroke]:
        for event in recording.events():
            if isinstance(event, Gap):
                seen.gap_count += 1
                seen.gaps += [event] * (len(seen.gaps) < _GAPS_KEPT)
            else:
                samples = event.samples if isinstance(event, Block) else event.samples.T
                if isinstance(event, Block):
                    seen.first_blocks += [event] * (seen.samples < _FIRST_SAMPLES)
                    _outline(seen, event, recording.signal.sample_rate_hz)
                seen.samples += len(samples)
                seen.missing_samples += int(np.isnan(samples.sum(axis=1)).sum())
                seen.largest = float(np.fmax.reduce(np.abs(samples), None, initial=seen.largest))
            yield event

    def strokes() -> Iterator[Stroke]:
        for stroke in detect(events(), recording.signal):
            if isinstance(stroke, Stroke):
                force = stroke.samples.sum(axis=0)
                seen.times_s.append(stroke.time_s)
                seen.lengths.append(len(force))
                seen.elapsed.append(stroke.elapsed)
                seen.peaks.append(float(force[np.argmax(np.nan_to_num(np.abs(force)))]))
                yield stroke

    seen.strokes = thin(strokes(), 256, 1 << 27)
    return seen


def _outline(seen: Overview, block: Block, rate_hz: float) -> None:
    """The bins widen as the recording turns out longer."""
    force = block.samples.sum(axis=1)
    starts = np.arange(0, len(force), max(1, (seen.samples + len(force)) // _OUTLINE_POINTS))
    lows, highs = np.fmin.reduceat(force, starts), np.fmax.reduceat(force, starts)
    seen.outline += zip(
        (block.time_s + starts / rate_hz).tolist(), lows.tolist(), highs.tolist(), strict=True
    )
