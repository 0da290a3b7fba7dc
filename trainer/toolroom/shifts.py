"""The recordings of each press, as strokes with the time of day."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.force.detect import detect
from edge_agent.readers import Recording, is_recording
from edge_agent.readers.events import SLACK_S
from edge_agent.readers.headings import fold
from edge_agent.types import Block, Gap, Stroke
from trainer.progress import progress
from trainer.reading import Reading
from trainer.toolroom.log import Log

_OVERLAP_S = 60  # a name may give the start to the minute
_LONG_GAP_S = 600  # time that a recording skips beyond this counts as not recorded


@dataclass
class Press:
    name: str
    shifts: list[tuple[float, Recording]] = field(default_factory=list)  # each with its start
    observed_s: list[list[float]] = field(default_factory=list)  # from and to, once the strokes are read

    def strokes(self, log: Log) -> Iterator[Stroke]:
        events = detect(self._events(log), self.shifts[0][1].signal)
        return (event for event in events if isinstance(event, Stroke))

    def _events(self, log: Log) -> Iterator[Block | Gap | Stroke]:
        end_s, before = -math.inf, None
        for start_s, recording in progress(sorted(self.shifts, key=lambda s: s[0]), "Reading shifts"):
            if before and start_s < end_s - _OVERLAP_S:
                raise InputError(
                    f"{recording.path} starts at {log.calendar.text(start_s)}, before {before} ends. "
                    "Remove the copy, or put each press's recordings into a folder with its name."
                )
            if before and start_s > end_s + SLACK_S:
                yield Gap(end_s, start_s - end_s, "time_jump")
            for event in recording.events(start_s, log.calendar.of_file):
                if not isinstance(event, Gap):
                    if not self.observed_s or event.time_s > end_s + _LONG_GAP_S:
                        self.observed_s.append([event.time_s, event.time_s])
                    samples = event.samples.shape[isinstance(event, Stroke)]
                    end_s = self.observed_s[-1][1] = event.time_s + samples / recording.signal.sample_rate_hz
                yield event
            before = recording.path


def find_presses(log: Log, tool: str, reading: Reading) -> list[Press]:
    """Those in which the tool ran. A recording belongs to the press that its folder or its name gives."""
    mounts = [entry for entry in log.entries if entry.event == "mount"]
    names = list(dict.fromkeys(mount.press for mount in mounts))
    presses = {mount.press: Press(mount.press) for mount in mounts if mount.tool == tool}
    open_it = reading.opener()
    for entry in reading.recordings_in(log.path.parent) + _nested(log.path.parent, names):
        if entry == log.path:
            continue
        of_press = entry.is_dir() and fold(entry.name) in names
        name = fold(entry.name) if of_press else _press_of(entry, names)
        paths = reading.recordings_in(entry) if of_press else [entry]
        for path in paths if name in presses else ():
            recording = open_it(path)
            presses[name].shifts.append((_start_s(log, recording), recording))
    return [press for press in presses.values() if press.shifts]


def _nested(folder: Path, names: list[str]) -> list[Path]:
    """The folders of presses that hold only further folders."""
    return [
        each
        for each in folder.iterdir()
        if each.is_dir() and fold(each.name) in names and not is_recording(each)
    ]


def _press_of(path: Path, names: list[str]) -> str:
    # A press that is called 7 must not be found in a date.
    named = [
        name
        for name in names
        if re.search(
            rf"(?<![^\W_]){'(presse?|p)[ _-]?' * name.isdecimal()}{re.escape(name)}(?![^\W_])",
            fold(path.name),
        )
    ]
    if len(names) > 1 and len(named) != 1:
        raise InputError(
            f"The toolroom log has the presses {', '.join(names)}, and {path} does not say which it is from. "
            "Put it into a folder with the press's name."
        )
    return named[0] if len(names) > 1 else names[0]


def _start_s(log: Log, recording: Recording) -> float:
    start_s = log.calendar.of_file(recording.origin.files[0], recording.origin.date)
    start_s = log.calendar.of_file(recording.path, None) if start_s is None else start_s
    if start_s is None:
        raise InputError(
            f"{recording.path} does not say when it was recorded, which the toolroom log needs. "
            "Put the start into its name, as in 2026-03-04_0600, or into its sidecar as start_time."
        )
    return start_s
