"""One tool life of the agent's own recordings."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.readers.events import Dating
from edge_agent.readers.part import Options
from edge_agent.readers.recording import Origin, Recording
from edge_agent.recordings.lives import read_lives
from edge_agent.recordings.strokes import Choice, common_signal, read_strokes
from edge_agent.types import Stroke


def open_life(path: Path, options: Options) -> Recording:
    if options.cam is not None:
        raise InputError("Recordings hold strokes that are already cut, and no cam. Leave out --cam.")
    runs = [run for life in read_lives(path, with_frames=False) for run in life.runs]
    if not runs:
        raise InputError(f"{path} holds no recorded stroke.")
    signal, usable = common_signal(runs, Choice(options.sample_rate_hz, options.channels, options.unit))
    runs = [run for run in runs if run.record.signal in usable]

    def events(start_time_s: float, dating: Dating | None) -> Iterator[Stroke]:
        """Every recorded stroke, faulty or not, as far apart as they were."""
        first_s = None
        for stroke in read_strokes(runs, signal):
            first_s = stroke.time_s if first_s is None else first_s
            yield stroke if dating else replace(stroke, time_s=start_time_s + stroke.time_s - first_s)

    files, columns = tuple(run.file for run in runs), tuple((name, "force") for name in signal.channels)
    return Recording(
        path, signal, "rows", Origin("the agent's recording", files, columns, "the agent"), events
    )
