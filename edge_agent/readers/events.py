"""The pieces of a recording's files as the events that a source would deliver."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

import numpy as np

from edge_agent.errors import InputError
from edge_agent.readers.contents import FEWEST_SAMPLES_A_STROKE
from edge_agent.readers.part import Part
from edge_agent.types import Block, Floats, Gap, Stroke

# From a file and the date that it states to Unix time. None where it follows the file before.
Dating: TypeAlias = Callable[[Path, str | None], float | None]

SLACK_S = 1.5  # files whose dates are no farther apart than their samples and this follow without a break
_DAY_S = 86_400


def stream_events(parts: Iterable[Part], start_time_s: float, dating: Dating | None) -> Iterator[Block | Gap]:
    """Time is counted in samples. A time column only shows where some are absent."""
    count, paused_s, last_time = 0, 0.0, np.nan
    dated_s, dated_at_s = None, 0.0  # the last date of a file, and where that is in this recording
    for part in parts:
        rate_hz, clock, cam = part.signal.sample_rate_hz, part.contents.clock, part.selection.cam_column
        date_s = (dating or _iso_date)(part.path, part.contents.date)
        if date_s is not None and date_s != dated_s:  # a series of files may all carry the date of its first
            now_s = paused_s + count / rate_hz
            if dated_s is None and dating:
                start_time_s = date_s - now_s
            elif dated_s is not None and (late_s := date_s - dated_s - (now_s - dated_at_s)) > SLACK_S:
                yield Gap(start_time_s + now_s, late_s, "time_jump")
                paused_s, last_time = paused_s + late_s, np.nan
            dated_s, dated_at_s = date_s, paused_s + count / rate_hz
        for index, piece in enumerate(part.contents.pieces()):
            pauses_s: dict[int, float | None] = {}
            if clock and piece.times is not None:
                times = np.where(np.isinf(piece.times), np.nan, piece.times)
                steps = np.diff(times, prepend=last_time)
                if clock.time_of_day:
                    steps[steps < -_DAY_S / 2] += _DAY_S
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


def _iso_date(_: Path, date: str | None) -> float | None:
    try:
        return datetime.fromisoformat(date or "").timestamp()
    except ValueError:
        return None


def _has_quickened(steps: Floats, usual_step: float) -> bool:
    steps = steps[np.isfinite(steps)]
    return len(steps) >= 1000 and bool(steps.mean() < 0.9 * usual_step)


def stroke_events(
    path: Path,
    parts: Iterable[Part],
    numbers: tuple[int, ...] | None,
    previous: int | None,
    start_time_s: float,
    dating: Dating | None,
) -> Iterator[Stroke]:
    """`previous` is 0 where strokes are numbered from the life's start. With None, only the steps count."""
    rows = samples = 0
    for part in parts:
        for index, piece in enumerate(part.contents.pieces()):
            if rows == 0 and len(piece.samples) < FEWEST_SAMPLES_A_STROKE:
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
            if dating:
                date = piece.date or (None if index else part.contents.date)
                if (date_s := dating(part.path, date) if date or not index else None) is None:
                    raise InputError(f"{part.path} does not give the date and time of each stroke.")
                time_s = date_s
            yield Stroke(np.ascontiguousarray(part.force(piece).T), time_s, elapsed=elapsed)
            rows, samples, previous = rows + 1, samples + len(piece.samples), number
    if numbers is not None and rows < len(numbers):
        raise InputError(f"{path} has {rows} rows, but its sidecar lists {len(numbers)} strokes.")
