"""The pieces of a recording's files as the events that a source would deliver."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from edge_agent.errors import InputError
from edge_agent.readers.contents import Contents, Layout, Piece
from edge_agent.readers.selection import Selection
from edge_agent.types import Block, Floats, Gap, Signal, Stroke

_FEWEST_SAMPLES_A_STROKE = 12  # a stream's channels, time and cam come to fewer


@dataclass(frozen=True, slots=True)
class Part:
    """One file of a recording."""

    path: Path
    signal: Signal
    layout: Layout
    contents: Contents
    selection: Selection

    def force(self, piece: Piece) -> Floats:
        samples: Floats = piece.samples.take(self.selection.columns, axis=1) * self.selection.factors
        samples[np.isinf(samples)] = np.nan
        return samples


def stream_events(parts: Iterable[Part], start_time_s: float) -> Iterator[Block | Gap]:
    """Time is counted in samples. A time column only shows where some are absent."""
    count, paused_s, last_time = 0, 0.0, np.nan
    for part in parts:
        rate_hz, clock, cam = part.signal.sample_rate_hz, part.contents.clock, part.selection.cam_column
        for index, piece in enumerate(part.contents.pieces()):
            pauses_s: dict[int, float | None] = {}
            if clock and piece.times is not None:
                times = np.where(np.isinf(piece.times), np.nan, piece.times)
                steps = np.diff(times, prepend=last_time)
                if index == 0 and steps[0] < 0:
                    steps[0] = np.nan  # each file of a folder may count its time from zero
                last_time = times[-1]
                jumps = (steps > clock.longest_step) | (steps < 0)
                if jumps.sum() > 10 + 0.25 * len(steps) or _has_quickened(steps[~jumps], clock.step):
                    raise InputError(f"{part.path}: the time column changes its rate. Split the file there.")
                pauses_s = {
                    int(i): float(steps[i] / clock.step - 1) / rate_hz if steps[i] > 0 else None
                    for i in np.flatnonzero(jumps)
                }
            force = part.force(piece)
            for start, stop in pairwise(sorted({0, *pauses_s, len(force)})):
                if start in pauses_s:
                    yield Gap(start_time_s + paused_s + count / rate_hz, pauses_s[start], "time_jump")
                    paused_s += pauses_s[start] or 0.0
                cam_samples = None if cam is None else piece.samples[start:stop, cam].copy()
                yield Block(force[start:stop], start_time_s + paused_s + count / rate_hz, cam_samples)
                count += stop - start


def _has_quickened(steps: Floats, usual_step: float) -> bool:
    steps = steps[np.isfinite(steps)]
    return len(steps) >= 1000 and bool(steps.mean() < 0.9 * usual_step)


def stroke_events(
    path: Path, parts: Iterable[Part], numbers: tuple[int, ...] | None, start_time_s: float
) -> Iterator[Stroke]:
    """`numbers` count from the life's start. A file's own may be a press counter: only its steps count."""
    rows = samples = 0
    previous: int | None = 0 if numbers else None
    for part in parts:
        for piece in part.contents.pieces():
            if rows == 0 and len(piece.samples) < _FEWEST_SAMPLES_A_STROKE:
                raise InputError(
                    f"{part.path}: the first row has {len(piece.samples)} samples, too few for a stroke. "
                    "If each column is a channel, use --layout stream."
                )
            if numbers is not None and rows >= len(numbers):
                raise InputError(f"{path} has more rows than the {len(numbers)} strokes in its sidecar.")
            number = numbers[rows] if numbers else piece.stroke
            elapsed = 1 if number is None or previous is None else number - previous
            if elapsed < 1:
                raise InputError(f"{part.path}: stroke {number} follows stroke {previous}. Sort the rows.")
            time_s = start_time_s + samples / part.signal.sample_rate_hz
            yield Stroke(np.ascontiguousarray(part.force(piece).T), time_s, elapsed=elapsed)
            rows, samples, previous = rows + 1, samples + len(piece.samples), number
    if numbers is not None and rows < len(numbers):
        raise InputError(f"{path} has {rows} rows, but its sidecar lists {len(numbers)} strokes.")
