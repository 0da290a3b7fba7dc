"""The description of a recording."""

from collections.abc import Iterator

import numpy as np

from edge_agent.readers import Recording
from trainer.overview.gather import Overview

_MOST_VOLTS = 60  # beyond the inputs of any usual DAQ device


def describe(recording: Recording, seen: Overview) -> Iterator[tuple[str, str]]:
    signal, origin = recording.signal, recording.origin
    files = f", {len(origin.files):,} files from {origin.files[0].name} to {origin.files[-1].name}"
    yield "Format", origin.format + files * (len(origin.files) > 1) + ", simulated" * signal.simulated
    rows = "one file a stroke" if origin.one_file_a_stroke else "rows, one a stroke"
    yield "Layout", "stream" if recording.layout == "stream" else rows
    yield "Sample rate", f"{signal.sample_rate_hz:,.10g} Hz, from {origin.rate_source}"
    for i, (heading, use) in enumerate(origin.columns):
        yield f"Channel {i}", f"{heading}: {use}"
    yield "Force unit", _unit(signal.unit, seen.largest)
    if origin.date:
        yield "Start", origin.date
    missing = f", {seen.missing_samples:,} of them missing" * bool(seen.missing_samples)
    yield "Length", f"{seen.samples:,} samples ({seen.samples / signal.sample_rate_hz:,.6g} s){missing}"
    yield "Strokes", _strokes(recording, seen)
    gaps = (
        f"{'unknown length' if gap.duration_s is None else f'{gap.duration_s:,.4g} s'} at {gap.time_s:,.1f} s"
        for gap in seen.gaps[:3]
    )
    yield (
        "Gaps",
        f"{seen.gap_count:,}: {', '.join(gaps)}{' ...' * (seen.gap_count > 3)}" if seen.gaps else "none",
    )


def _unit(unit: str | None, largest: float) -> str:
    if unit == "V" and largest > _MOST_VOLTS:
        return (
            f"V, but values reach {largest:.0f}, so they were probably scaled to another unit. "
            'Give it in a sidecar, as in "channels": ["punch [N]"]'
        )
    return unit or "not stated. Give it with --unit"


def _strokes(recording: Recording, seen: Overview) -> str:
    if not seen.strokes:
        return "none found. Check the rate and the channels, or try --layout rows"
    text = f"{len(seen.peaks):,}, of about {np.median(seen.lengths):,.0f} samples"
    if recording.layout == "stream" and len(seen.times_s) > 1:
        text += f", {60 / np.median(np.diff(seen.times_s)):,.4g} a minute"
    if (counted := sum(seen.elapsed)) > len(seen.peaks) or recording.origin.counter_offset:
        offset = recording.origin.counter_offset
        text += f", numbered {offset + seen.elapsed[0]:,} to {offset + counted:,}"
    return text
