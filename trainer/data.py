"""A data folder as tool lives in memory. Long lives are thinned as they are read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from natsort import natsorted

from edge_agent.errors import InputError
from edge_agent.force.detect import detect
from edge_agent.readers import is_recording, open_recording, run_name
from edge_agent.types import Ints, Signal, Stroke
from trainer.inspections import Inspections, read_inspections
from trainer.progress import progress

MIN_STROKES = 20
_MOST_STROKES = 8192  # of one life: more tell nothing new about a curve as slow as wear
_MOST_BYTES = 2**30  # of all lives
_BURST = 16  # strokes are kept in runs, so that their change from one to the next stays visible


@dataclass(frozen=True)
class Reading:
    """How to read recordings that do not say it themselves."""

    sample_rate_hz: float | None = None
    layout: str | None = None
    channels: Sequence[str] = ()
    cam: str | None = None
    unit: str | None = None


@dataclass(frozen=True)
class Life:
    name: str
    strokes: tuple[Stroke, ...]  # `elapsed` covers those that were left out
    from_new: bool = True  # stroke 1 followed a regrind; otherwise the tool's age at the start is unknown

    @property
    def numbers(self) -> Ints:
        return np.cumsum([stroke.elapsed for stroke in self.strokes])


@dataclass(frozen=True)
class DataSet:
    signal: Signal
    lives: tuple[Life, ...]
    inspections: Inspections | None  # with each `run` spelled as its life's name


def load_data(path: Path, reading: Reading) -> DataSet:
    """`path` is a folder with one recording a life, or the recording of a single life."""
    path.stat()
    entries = natsorted(path.iterdir()) if path.is_dir() else []
    files = [entry for entry in entries if is_recording(entry)] if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path} holds no recording. It needs one file or folder for each tool life.")
    names = [run_name(file) for file in files]
    if twice := [name for name in names if [n.casefold() for n in names].count(name.casefold()) > 1]:
        raise InputError(f"{path} holds two recordings named {twice[0]}. Each life needs its own name.")
    inspections = _inspections(entries, names)
    recordings = [open_recording(file, **vars(reading)) for file in files]
    signal = _common_signal([recording.signal for recording in recordings], names)
    lives = []
    for name, recording in zip(names, progress(recordings, "Reading lives"), strict=True):
        found = (each for each in detect(recording.events(), recording.signal) if isinstance(each, Stroke))
        life = Life(name, thin(found, _MOST_STROKES, _MOST_BYTES // len(files)))
        if len(life.strokes) < MIN_STROKES:
            hint = " If it has one stroke a row, pass --layout rows." if recording.layout == "stream" else ""
            raise InputError(
                f"{recording.path} has {len(life.strokes)} strokes; a life needs {MIN_STROKES}.{hint}"
            )
        _check_length(life, inspections)
        lives.append(life)
    return DataSet(signal, tuple(lives), inspections)


def thin(strokes: Iterable[Stroke], most_strokes: int, most_bytes: int) -> tuple[Stroke, ...]:
    """Evenly spaced runs of strokes, and the last one, from a life whose length is not known beforehand."""
    kept: list[tuple[int, int, Stroke]] = []  # position, stroke number, stroke
    stride, number, size, last = 1, 0, 0, None
    for position, stroke in enumerate(strokes):
        number += stroke.elapsed
        last = position, number, stroke
        if position // _BURST % stride == 0:
            kept.append((position, number, replace(stroke, samples=stroke.samples.astype(np.float32))))
            size += stroke.samples.size * 4
        if len(kept) > most_strokes or (size > most_bytes and len(kept) > 4 * _BURST):
            stride *= 2
            kept = [each for each in kept if each[0] // _BURST % stride == 0]
            size = sum(each[2].samples.nbytes for each in kept)
    if last and kept[-1][0] != last[0]:
        kept.append(last)
    steps = np.diff([0, *(each[1] for each in kept)]).tolist()
    return tuple(replace(each[2], elapsed=step) for each, step in zip(kept, steps, strict=True))


def _inspections(entries: list[Path], names: list[str]) -> Inspections | None:
    files = [e for e in entries if e.is_file() and e.stem.casefold() in ("inspections", "inspection")]
    if not files:
        return None
    if len(files) > 1:
        raise InputError(f"There are two inspection tables, {files[0]} and {files[1]}. Keep one.")
    table = read_inspections(files[0])
    spelled = {name.casefold(): name for name in names}
    readings = []
    for each in table.readings:
        name = spelled.get(each.run.casefold()) or spelled.get(Path(each.run).stem.casefold())
        if name is None:
            raise InputError(
                f"{files[0]} names the run {each.run!r}, but the recordings are {', '.join(names)}."
            )
        readings.append(replace(each, run=name))
    return replace(table, readings=tuple(readings))


def _common_signal(signals: list[Signal], names: list[str]) -> Signal:
    first = signals[0]
    for name, signal in zip(names, signals, strict=True):
        channels = [[channel.casefold() for channel in each.channels] for each in (signal, first)]
        differences = {
            "channels": channels[0] != channels[1],
            "unit": signal.unit != first.unit,
            "sample rate": abs(signal.sample_rate_hz / first.sample_rate_hz - 1) > 0.01,
        }
        if differing := [what for what, differs in differences.items() if differs]:
            raise InputError(
                f"{name} and {names[0]} differ in their {differing[0]}, so they are not one data set."
            )
    return replace(first, has_cam=False, simulated=any(signal.simulated for signal in signals))


def _check_length(life: Life, inspections: Inspections | None) -> None:
    counted = int(life.numbers[-1])
    for each in inspections.readings if inspections else ():
        if each.run == life.name and each.stroke > 1.1 * counted + 2:
            raise InputError(
                f"{life.name} was inspected at stroke {each.stroke}, but its recording ends "
                f"at stroke {counted}. "
                "If strokes were skipped, list their numbers in the recording's sidecar."
            )
