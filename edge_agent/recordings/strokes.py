"""The strokes of recorded runs, as one signal."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from edge_agent.errors import InputError
from edge_agent.recordings.contents import About, read_run
from edge_agent.recordings.survey import Entry, note, skipping_damage
from edge_agent.types import Signal, Stroke

_RATE_TOLERANCE = 0.01


@dataclass(frozen=True)
class Choice:
    """Which runs and channels to take, where the source was set up differently over time."""

    sample_rate_hz: float | None = None
    channels: Sequence[str | int] = ()
    unit: str | None = None


def common_signal(runs: Sequence[Entry[About]], choice: Choice) -> tuple[Signal, set[Signal]]:
    """The signal to work with, and the recorded ones that it can be taken from."""
    recorded = list(dict.fromkeys(run.record.signal for run in reversed(runs)))
    names = [_channel_name(each, recorded[0]) for each in choice.channels]
    chosen = [
        each
        for each in recorded
        if _same_rate(each.sample_rate_hz, choice.sample_rate_hz or each.sample_rate_hz)
        and _folded(names) <= _folded(each.channels)
        and each.unit in (None, choice.unit or each.unit)
    ]
    listed = "; ".join(dict.fromkeys(map(_describe, chosen or recorded)))
    if not chosen:
        raise InputError(
            f"No recording has that sample rate, those channels and that unit. There is: {listed}."
        )
    first = chosen[0]
    if not all(
        _same_rate(each.sample_rate_hz, first.sample_rate_hz)
        and (names or _folded(each.channels) == _folded(first.channels))
        and (each.unit or choice.unit) == (first.unit or choice.unit)
        for each in chosen
    ):
        raise InputError(
            f"The recordings differ in their signal: {listed}. Choose by --sample-rate, --channel or --unit."
        )
    for left_out in dict.fromkeys(_describe(each) for each in recorded if each not in chosen):
        note(f"The strokes recorded as {left_out} are left out.")
    channels = tuple(first.channels[i] for i in _positions(first, names or first.channels))
    scales = [[e.full_scale[i] for i in _positions(e, channels)] for e in chosen if e.full_scale]
    return replace(
        first,
        channels=channels,
        unit=first.unit or choice.unit,
        full_scale=tuple(map(max, zip(*scales, strict=True))) if len(scales) == len(chosen) else None,
        has_cam=False,
        simulated=any(each.simulated for each in chosen),
    ), set(chosen)


def read_strokes(
    runs: Iterable[Entry[About]], signal: Signal, wanted: Callable[[About, np.void], bool] | None = None
) -> Iterator[Stroke]:
    """`elapsed` covers all that is not there or not `wanted`, so its sum is the stroke's number."""
    previous = 0
    for run in runs:
        with skipping_damage(run.file):
            table, force = read_run(run.file)
            positions = _positions(run.record.signal, signal.channels)
            for row, samples in zip(table, force, strict=True):
                number, period_s = int(row["stroke"]) + run.shift, float(row["period_s"])
                if number > previous and (wanted is None or wanted(run.record, row)):
                    time_s = float((row["time"] - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
                    period = None if math.isnan(period_s) else period_s
                    yield Stroke(samples[positions, : row["samples"]], time_s, period, number - previous)
                    previous = number


def _channel_name(chosen: str | int, latest: Signal) -> str:
    by_index = {str(i): name for i, name in enumerate(latest.channels)}
    return str(chosen) if str(chosen) in latest.channels else by_index.get(str(chosen), str(chosen))


def _positions(signal: Signal, names: Sequence[str]) -> list[int]:
    known = [name.casefold() for name in signal.channels]
    return list(dict.fromkeys(known.index(name.casefold()) for name in names))


def _folded(names: Sequence[str]) -> set[str]:
    return {name.casefold() for name in names}


def _same_rate(one_hz: float, other_hz: float) -> bool:
    return math.isclose(one_hz, other_hz, rel_tol=_RATE_TOLERANCE)


def _describe(signal: Signal) -> str:
    return f"{', '.join(signal.channels)} at {signal.sample_rate_hz:g} Hz in {signal.unit or 'no unit'}"
