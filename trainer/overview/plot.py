"""A recording with the strokes that were found in it, as PNG."""

import io
from pathlib import Path

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from edge_agent.readers import Recording
from edge_agent.release import MADE_BY
from trainer.overview.gather import Overview

_BLUE, _ORANGE, _RED = "#1f5fa8", "#d98a1f", "#b3261e"
_STROKES_CLOSE_UP, _STROKES_OVERLAID, _MOST_DOTS = 4, 40, 20_000


def plot(recording: Recording, seen: Overview) -> bytes:
    buffer = io.BytesIO()
    with rc_context({"text.parse_math": False}):  # a $ in a name stays text
        figure = Figure(figsize=(12, 7.5), layout="constrained")
        axes = figure.subplot_mosaic([["all", "all"], ["close", "overlaid"]])
        if recording.layout == "stream":
            _whole_stream(axes["all"], seen)
            _first_strokes(axes["close"], recording, seen)
        else:
            _peaks(axes["all"], recording, seen)
            _first_row(axes["close"], recording, seen)
        _overlaid(axes["overlaid"], recording, seen)
        for each in axes.values():
            each.set_ylabel(f"Force ({recording.signal.unit or 'unit not stated'})")
        figure.suptitle(recording.path.absolute().name + " (simulated)" * recording.signal.simulated)
        figure.savefig(buffer, format="png", metadata={"Software": MADE_BY})
    return buffer.getvalue()


def is_own(path: Path) -> bool:
    with path.open("rb") as file:
        return b"Software\0presswear" in file.read(200)


def _whole_stream(axes: Axes, seen: Overview) -> None:
    outline = np.array(seen.outline)
    breaks = np.searchsorted(outline[:, 0], [gap.time_s for gap in seen.gaps])
    times_s, lows, highs = np.insert(outline, breaks, np.nan, axis=0).T
    axes.fill_between(times_s, lows, highs, color=_BLUE, linewidth=0.5, label="Sum of the force channels")
    step = 1 + len(seen.peaks) // _MOST_DOTS
    axes.plot(
        seen.times_s[::step], seen.peaks[::step], ".", color=_ORANGE, label="Start and peak of a stroke"
    )
    for i, gap in enumerate(seen.gaps):
        axes.axvspan(
            gap.time_s, gap.time_s + (gap.duration_s or 0), color=_RED, alpha=0.3, label="_" * bool(i) + "Gap"
        )
    axes.set(title=f"The whole recording: {len(seen.peaks):,} strokes", xlabel="Time (s)")
    axes.legend(loc="center right")


def _first_strokes(axes: Axes, recording: Recording, seen: Overview) -> None:
    rate_hz, blocks = recording.signal.sample_rate_hz, seen.first_blocks
    times_s = np.concatenate([block.time_s + np.arange(len(block.samples)) / rate_hz for block in blocks])
    starts_s = [start_s for start_s in seen.times_s[:_STROKES_CLOSE_UP] if start_s < times_s[-1]]
    spans_s = [(start_s, start_s + n / rate_hz) for start_s, n in zip(starts_s, seen.lengths, strict=False)]
    from_s, to_s = (spans_s[0][0], spans_s[-1][1]) if spans_s else (times_s[0], times_s[0] + 5)
    shown = np.abs(times_s - (from_s + to_s) / 2) <= 0.6 * (to_s - from_s)
    samples = np.concatenate([block.samples for block in blocks])
    lines = axes.plot(times_s[shown], samples[shown], linewidth=0.8)
    for span_s in spans_s:
        axes.axvspan(*span_s, facecolor=_ORANGE, edgecolor="black", alpha=0.15)
    axes.set(title="The first strokes, shaded as they are cut" if spans_s else "The start", xlabel="Time (s)")
    axes.legend(lines, recording.signal.channels, loc="upper right")


def _peaks(axes: Axes, recording: Recording, seen: Overview) -> None:
    numbers, step = (
        recording.origin.counter_offset + np.cumsum(seen.elapsed),
        1 + len(seen.peaks) // _MOST_DOTS,
    )
    axes.plot(numbers[::step], seen.peaks[::step], ".", color=_ORANGE)
    axes.set(title=f"The peaks of {len(seen.peaks):,} strokes", xlabel="Stroke")


def _first_row(axes: Axes, recording: Recording, seen: Overview) -> None:
    for stroke in seen.strokes[:1]:
        times_ms = np.arange(stroke.samples.shape[1]) * 1000 / recording.signal.sample_rate_hz
        axes.legend(axes.plot(times_ms, stroke.samples.T, linewidth=0.8), recording.signal.channels)
    axes.set(title="The first stroke", xlabel="Time (ms)")


def _overlaid(axes: Axes, recording: Recording, seen: Overview) -> None:
    strokes = seen.strokes[:: 1 + len(seen.strokes) // _STROKES_OVERLAID]
    for stroke, colour in zip(strokes, colormaps["viridis"](np.linspace(0, 0.9, len(strokes))), strict=True):
        times_ms = np.arange(stroke.samples.shape[1]) * 1000 / recording.signal.sample_rate_hz
        axes.plot(times_ms, stroke.samples.sum(axis=0), color=colour, linewidth=0.6)
    title = f"{len(strokes)} strokes, from early (dark) to late (light)" if strokes else "No stroke was found"
    axes.set(title=title, xlabel="Time (ms)")
