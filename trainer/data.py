"""A data folder as tool lives in memory."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from natsort import natsorted

from edge_agent.errors import InputError
from edge_agent.force.detect import detect
from edge_agent.readers import Recording, is_recording, open_recording, run_name
from edge_agent.readers.index import find_index, read_index
from edge_agent.types import Stroke
from trainer.inspections import Inspection, Inspections, read_inspections
from trainer.lives import (
    MIN_STROKES,
    MOST_BYTES,
    MOST_STROKES,
    DataSet,
    Life,
    check_one_scale,
    common_signal,
    thin,
)
from trainer.progress import progress
from trainer.recorded import is_recorded, load_recorded
from trainer.toolroom.cut import cut_lives
from trainer.toolroom.log import is_log, read_log

__all__ = ["MIN_STROKES", "DataSet", "Life", "Reading", "load_data", "thin"]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reading:
    """How to read recordings that do not say it themselves."""

    sample_rate_hz: float | None = None
    layout: str | None = None
    channels: Sequence[str] = ()
    cam: str | None = None
    unit: str | None = None
    tool: str | None = None  # whose lives, where the recordings are of several

    def opener(self) -> Callable[[Path], Recording]:
        """What holds for every file of a data set is noted once."""
        noted: set[str] = set()

        def open_it(path: Path) -> Recording:
            recording = open_recording(
                path,
                sample_rate_hz=self.sample_rate_hz,
                layout=self.layout,
                channels=self.channels,
                cam=self.cam,
                unit=self.unit,
            )
            fresh = tuple(note for note in recording.origin.notes if note not in noted)
            noted.update(fresh)
            return replace(recording, origin=replace(recording.origin, notes=fresh))

        return open_it


def load_data(path: Path, reading: Reading) -> DataSet:
    """`path` is one life, or a folder of lives, of shifts with a toolroom log, or of recorded strokes."""
    path.stat()
    if is_recorded(path):
        return load_recorded(path, reading)
    entries = natsorted(path.iterdir()) if path.is_dir() else []
    inspected = _only(
        [e for e in entries if e.is_file() and e.stem.casefold() in ("inspections", "inspection")]
    )
    if toolroom := _only([entry for entry in entries if entry != inspected and is_log(entry)]):
        entries.remove(toolroom)
        data = cut_lives(read_log(toolroom), entries, inspected, reading.tool, reading.opener())
    elif reading.tool is not None:
        raise InputError(f"{path} has no toolroom log that says which tool ran. Leave out --tool.")
    else:
        data = _one_recording_a_life(path, _recordings(path, entries), inspected, reading)
    check_one_scale(data.lives)
    return data


def _only(tables: list[Path]) -> Path | None:
    if len(tables) > 1:
        raise InputError(f"{tables[0]} and {tables[1]} are two tables of one kind. Keep one.")
    return tables[0] if tables else None


def _recordings(path: Path, entries: list[Path]) -> list[Path]:
    """An index stands for the files that it lists."""
    found = [entry for entry in entries if is_recording(entry)] if path.is_dir() else [path]
    indexes = [entry for entry in found if entry.is_file() and entry != path and find_index(entry)]
    listed = {file.relative_to(path).parts[0] for index in indexes for file in read_index(index)[0]}
    found = [entry for entry in found if entry.name not in listed]
    if not found:
        raise InputError(f"{path} holds no recording. It needs one file or folder for each tool life.")
    return found


def _one_recording_a_life(path: Path, files: list[Path], inspected: Path | None, reading: Reading) -> DataSet:
    names = [run_name(file) for file in files]
    if twice := [name for name, count in Counter(map(str.casefold, names)).items() if count > 1]:
        raise InputError(f"{path} holds two recordings named {twice[0]}. Each life needs its own name.")
    recordings = list(map(reading.opener(), files))
    spelled = {name.casefold(): name for name in names}
    if (
        len(files) == 1 and recordings[0].origin.one_file_a_stroke
    ):  # the index, its folder or that of the files
        spelled |= {
            run_name(each).casefold(): names[0] for each in (path, recordings[0].origin.files[0].parent)
        }
    table = _inspections(inspected, spelled) if inspected else None
    signal, lives = common_signal(recordings), []
    for name, recording in zip(names, progress(recordings, "Reading lives"), strict=True):
        found = (each for each in detect(recording.events(), recording.signal) if isinstance(each, Stroke))
        life = Life(name, thin(found, MOST_STROKES, MOST_BYTES // len(files)))
        if len(life.strokes) < MIN_STROKES:
            hint = " If it has one stroke a row, pass --layout rows." if recording.layout == "stream" else ""
            hint += " If each file is one stroke, put a life's files into a folder." * (
                len(life.strokes) < 2 < len(files)
            )
            raise InputError(
                f"{recording.path} has {len(life.strokes)} strokes; a life needs {MIN_STROKES}.{hint}"
            )
        own = [each for each in table.readings if each.run == name] if table else []
        lives.append(_as_inspected(life, recording.origin.counter_offset, own))
    return DataSet(signal, tuple(lives), table)


def _inspections(path: Path, spelled: dict[str, str]) -> Inspections:
    table, readings = read_inspections(path), []
    for each in table.readings:
        name = spelled.get(each.run.casefold()) or spelled.get(PureWindowsPath(each.run).stem.casefold())
        if name is None:
            names = ", ".join(dict.fromkeys(spelled.values()))
            raise InputError(f"{path} names the run {each.run!r}, but the recordings are {names}.")
        readings.append(replace(each, run=name))
    return replace(table, readings=tuple(readings))


def _as_inspected(life: Life, offset: int, inspections: list[Inspection]) -> Life:
    """The life, numbered as its inspections are: from 1, or as its files are, which is `offset` higher."""
    counted, at = int(life.numbers[-1]), [each.stroke for each in inspections]
    if offset > 0 and at and max(at) > offset:
        if min(at) > offset or max(at) > 1.1 * counted + 2:
            first = replace(life.strokes[0], elapsed=life.strokes[0].elapsed + offset)
            life, counted = Life(life.name, (first, *life.strokes[1:]), from_new=False), counted + offset
            log.warning("%s is recorded from stroke %d, so the new tool was not seen.", life.name, offset + 1)
        elif max(at) < 0.9 * counted:
            raise InputError(
                f"The files of {life.name} are numbered from {offset + 1}, and its inspections fit that "
                "as well as a count from 1. List their strokes in a sidecar, counted as the inspections are."
            )
    if at and max(at) > 1.1 * counted + 2:
        raise InputError(
            f"{life.name} was inspected at stroke {max(at)}, but its recording ends at stroke {counted}. "
            "If strokes were skipped, list their numbers in the recording's sidecar."
        )
    return life
