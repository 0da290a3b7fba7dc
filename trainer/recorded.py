"""The agent's own recordings as training data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from edge_agent.errors import InputError
from edge_agent.pipeline.setup import MAIN_STATION
from edge_agent.readers import is_recording
from edge_agent.recordings.contents import About, Caption
from edge_agent.recordings.layout import is_life_folder
from edge_agent.recordings.lives import RecordedLife, read_lives
from edge_agent.recordings.strokes import Choice, common_signal, read_strokes
from edge_agent.recordings.survey import Entry, note, recordings_under
from edge_agent.service.config import DEFAULT_TOOL
from trainer.inspections import Inspection, Inspections
from trainer.lives import MIN_STROKES, MOST_BYTES, MOST_STROKES, DataSet, Life, check_one_scale, thin
from trainer.progress import progress
from trainer.reading import Reading
from trainer.recorded_wear import (
    Measured,
    inspections_in,
    on_one_scale,
    seen_from,
    station_life,
    without_untold_regrinds,
)

_UNFIT = {"setup", "wrong_tool", "clipped", "missing_samples", "too_short"}
_NEAR_SHARE = 0.05  # of a life: an inspection further from its recorded strokes says little about them
_MISSED_SHARE = 0.05


@dataclass(frozen=True, slots=True)
class RecordedFrame:
    file: Path
    life: str  # of the station
    wear: float  # interpolated between two inspections
    unit: str
    quantity: str
    simulated: bool


def is_recorded(path: Path) -> bool:
    """Whether this is a folder of the agent's recordings, holds such folders, or is one life of them."""
    return bool(recordings_under(path))


def load_recorded(path: Path, reading: Reading) -> DataSet:
    if reading.cam is not None:
        raise InputError("Recordings hold strokes that are already cut, and no cam. Leave out --cam.")
    beside = [] if is_life_folder(path) else sorted(path.iterdir())
    if others := [each.name for each in beside if each.is_file() and is_recording(each)]:
        note(f"{path} holds the agent's recordings, so other files such as {others[0]} are left out.")
    everything = read_lives(path, with_frames=False)
    measured = inspections_in(path, everything)
    long_enough = [each for each in everything if each.span[1] - each.span[0] + 1 >= MIN_STROKES]
    recorded = _of_one_tool(path, long_enough, measured, reading.tool, "strokes")
    choice = Choice(reading.sample_rate_hz, reading.channels, reading.unit)
    signal, usable = common_signal([run for life in recorded for run in life.runs], choice)
    lives, placed = [], []
    for each in progress(recorded, "Reading lives"):
        runs = [run for run in each.runs if run.record.signal in usable]
        strokes = thin(read_strokes(runs, signal, _is_fit), MOST_STROKES, MOST_BYTES // len(recorded))
        if len(strokes) < MIN_STROKES:
            note(f"{each.name} has {len(strokes)} usable strokes, and is left out.")
            continue
        lives.append(Life(each.name, strokes, each.from_new and runs[0] is each.runs[0]))
        placed += _near(lives[-1], each, seen_from(each, measured, everything))
        _note_missed_strokes(each, lives[-1], everything)
    if not lives:
        raise InputError(
            f"No life in {path} has {MIN_STROKES} strokes outside setup mode and without a fault."
        )
    check_one_scale(lives)
    return DataSet(signal, tuple(lives), _as_table(on_one_scale(placed)))


def recorded_frames(path: Path, tool: str | None = None, station: str | None = None) -> list[RecordedFrame]:
    """Only frames between two inspections of the station's life. Flagged ones were never recorded."""
    everything = read_lives(path)
    measured = inspections_in(path, everything)
    lives = _of_one_tool(path, [each for each in everything if each.frames], measured, tool, "frames")
    of_tool = {each.name for each in everything if each.tool == lives[0].tool}
    measured = [each for each in measured if each.life in of_tool]
    station = _camera_station(lives, measured, station)
    measured = on_one_scale([each for each in measured if each.station == station])
    frames = []
    for life in lives:
        own, name = seen_from(life, measured, everything), station_life(life, station).life
        for frame in life.frames:
            if (wear := _wear_at(frame, own)) is not None and frame.file.exists():
                scale = own[0].unit, own[0].quantity
                frames.append(RecordedFrame(frame.file, name, wear, *scale, frame.record.simulated))
    count = sum(len(life.frames) for life in lives)
    if not frames:
        raise InputError(f"None of the {count} frames in {path} lies between two inspections of its life.")
    if len(frames) < count:
        note(f"{count - len(frames)} of {count} frames are not between two inspections, and are left out.")
    return frames


def _of_one_tool(
    path: Path, lives: list[RecordedLife], measured: Sequence[Measured], tool: str | None, what: str
) -> list[RecordedLife]:
    lives = without_untold_regrinds(lives, measured)
    tools = list(dict.fromkeys(life.tool for life in lives))
    if not tools:
        raise InputError(f"The recordings in {path} hold no {what} to train on.")
    if tool is None:
        inspected = {each.life for each in measured}
        tool, *others = dict.fromkeys(life.tool for life in lives if life.name in inspected) or tools
        if others:
            raise InputError(
                f"{path} holds the tools {_named(tools)}. A model is of one: name it with --tool."
            )
        if uninspected := [each for each in tools if each != tool]:
            note(f"Only {tool!r} has inspections, so {_named(uninspected)} is left out.")
    elif tool not in tools:
        raise InputError(f"{path} holds no {what} of the tool {tool!r}, only of {_named(tools)}.")
    chosen = [life for life in lives if life.tool == tool]
    presses = sorted({press for life in chosen for press in life.presses})
    if tool == DEFAULT_TOOL and len(presses) > 1:
        note(
            f"Nobody named the tool at {', '.join(presses)}. It is taken to be the same kind of die at each."
        )
    return chosen


def _named(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names))


def _is_fit(about: About, row: np.void) -> bool:
    """Where a fault leaves some station's channels alone, `fit` sorts it out."""
    spoiling = len(about.signal.channels) if len(about.stations) > 1 else 1
    return row["faulty_channels"] < spoiling and _UNFIT.isdisjoint(str(row["quality"]).split())


def _near(life: Life, recorded: RecordedLife, measured: Sequence[Measured]) -> list[Measured]:
    first, last = (int(number) for number in life.numbers[[0, -1]])
    margin, near = 1 + _NEAR_SHARE * (last - first), []
    for each in measured:
        is_own = each.life == life.name
        if (0 if life.from_new else first - margin) <= each.stroke <= last + margin:
            near += [replace(each, life=life.name)] * (is_own or 0 <= each.stroke <= recorded.span[1])
        elif is_own:
            note(
                f"{life.name} was inspected at stroke {each.stroke}, but its usable strokes are {first} to "
                f"{last}. That inspection is left out."
            )
    return near


def _as_table(measured: Sequence[Measured]) -> Inspections | None:
    if not measured:
        return None
    is_one_station = all(each.station == MAIN_STATION for each in measured)
    readings = tuple(
        Inspection(each.life, None if is_one_station else each.station, max(1, each.stroke), each.wear)
        for each in measured
    )
    return Inspections(measured[0].unit, measured[0].quantity, readings)


def _note_missed_strokes(recorded: RecordedLife, life: Life, everything: Sequence[RecordedLife]) -> None:
    """Nothing tells whether the press ran meanwhile, so the count stays the agent's."""
    periods_s = [stroke.period_s for stroke in life.strokes if stroke.period_s]
    first, last = recorded.span
    gaps_s = [
        float(each.record.detail["duration_s"] or math.inf)
        for each in recorded.of_kind("gap")
        if each.first + each.shift < last
    ]
    if periods_s and sum(gaps_s) > _MISSED_SHARE * (last - first) * np.median(periods_s):
        note(f"{life.name} was not observed {len(gaps_s)} times. Any strokes made then are not counted.")
    for other in everything:
        if (
            other.tool == recorded.tool != DEFAULT_TOOL
            and recorded.began < other.began < recorded.runs[-1].record.time
        ):
            note(f"The tool of {life.name} also ran as {other.name}. Those strokes are not in its count.")


def _camera_station(lives: Sequence[RecordedLife], measured: Sequence[Measured], named: str | None) -> str:
    inspected = list(dict.fromkeys(each.station for each in measured)) or [MAIN_STATION]
    captions = [frame.record for life in lives for frame in life.frames]
    watched = (each.wear.station for each in captions if each.quantity and "no_station" not in each.quality)
    named = named or next(watched, inspected[0] if len(inspected) == 1 else None)
    if named not in inspected:
        raise InputError(f"Name the station whose cut the camera sees, with --station: {_named(inspected)}.")
    return str(named)


def _wear_at(frame: Entry[Caption], measured: Sequence[Measured]) -> float | None:
    if frame.record.stroke is None:
        at, points = (
            frame.record.photo,
            [(m.photo[1], m.wear) for m in measured if m.photo and m.photo[0] == frame.origin],
        )
    else:
        at, points = frame.first + frame.shift, [(m.stroke, m.wear) for m in measured if not m.photo]
    points.sort()
    if len(points) < 2 or not points[0][0] <= at <= points[-1][0]:
        return None
    return float(np.interp(at, [each[0] for each in points], [each[1] for each in points]))
