"""A data folder as tool lives in memory."""

import logging
from collections import Counter
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from natsort import natsorted

from edge_agent.errors import InputError
from edge_agent.force.detect import detect
from edge_agent.readers import run_name
from edge_agent.readers.formats import may_be_recording
from edge_agent.readers.index import find_index, read_index
from edge_agent.types import Stroke
from trainer.inspections import Inspection, Inspections, read_inspections, tables_among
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
from trainer.reading import Reading
from trainer.recorded import is_recorded, load_recorded
from trainer.toolroom.cut import cut_lives
from trainer.toolroom.log import find_logs, read_log

log = logging.getLogger(__name__)


def load_data(path: Path, reading: Reading) -> DataSet:
    """`path` is one life, or a folder of lives, of shifts with a toolroom log, or of recorded strokes."""
    path.stat()
    if is_recorded(path):
        return load_recorded(path, reading)
    entries = natsorted(path.iterdir()) if path.is_dir() else []
    inspected = _only(tables_among(entries))
    if toolroom := _only(find_logs([entry for entry in entries if entry != inspected])):
        data = cut_lives(read_log(toolroom), inspected, reading)
    elif reading.tool is not None:
        raise InputError(f"{path} has no toolroom log that says which tool ran. Leave out --tool.")
    else:
        data = _one_recording_a_life(path, _recordings(path, reading), inspected, reading)
    check_one_scale(data.lives)
    return data


def _only(tables: list[Path]) -> Path | None:
    if len(tables) > 1:
        raise InputError(f"{tables[0]} and {tables[1]} are two tables of one kind. Keep one.")
    return tables[0] if tables else None


def _recordings(path: Path, reading: Reading) -> list[Path]:
    """An index stands for the files that it lists."""
    found = reading.recordings_in(path) if path.is_dir() else [path]
    indexes = [entry for entry in found if entry.is_file() and entry != path and find_index(entry)]
    listed = {file.relative_to(path).parts[0] for index in indexes for file in read_index(index)[0]}
    found = [entry for entry in found if entry.name not in listed]
    if not found:
        raise InputError(f"{path} holds no recording. It needs one file or folder for each tool life.")
    others = set(path.iterdir()) - set(found) if path not in found else set()
    if unread := [
        e.name
        for e in natsorted(others)
        if may_be_recording(e) and e.suffix != ".json" and e.name not in listed
    ]:
        log.warning(
            "Passed over, as no recordings: %s.", ", ".join(unread[:10]) + " and more" * (len(unread) > 10)
        )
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
