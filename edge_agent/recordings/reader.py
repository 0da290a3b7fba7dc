"""One recorded life as a recording, for `replay` and `trainer inspect`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.readers.contents import Contents, Piece
from edge_agent.readers.events import Dating
from edge_agent.readers.part import Part
from edge_agent.readers.recording import Recording
from edge_agent.readers.selection import Selection
from edge_agent.recordings.contents import About
from edge_agent.recordings.lives import read_lives
from edge_agent.recordings.strokes import Choice, common_signal, read_strokes
from edge_agent.recordings.survey import Entry
from edge_agent.types import Stroke


@dataclass(frozen=True, slots=True)
class _LifeRecording(Recording):
    runs: list[Entry[About]] = field(default_factory=list)

    def events(self, start_time_s: float = 0.0, dating: Dating | None = None) -> Iterator[Stroke]:
        """Every recorded stroke, faulty or not, as far apart as they were. With `dating`, at their times."""
        first_s = None
        for stroke in read_strokes(self.runs, self.signal):
            first_s = stroke.time_s if first_s is None else first_s
            yield stroke if dating else replace(stroke, time_s=start_time_s + stroke.time_s - first_s)


def open_life(
    path: Path,
    sample_rate_hz: float | None = None,
    channels: Sequence[str | int] = (),
    unit: str | None = None,
) -> Recording:
    """`path` is a folder for which `layout.is_life_folder` holds."""
    runs = [run for life in read_lives(path, with_frames=False) for run in life.runs]
    if not runs:
        raise InputError(f"{path} holds no recorded stroke.")
    signal, usable = common_signal(runs, Choice(sample_rate_hz, channels, unit))
    runs = [run for run in runs if run.record.signal in usable]
    contents = Contents(
        signal.channels, lambda: (Piece(each.samples.T.astype(float)) for each in read_strokes(runs, signal))
    )
    columns = list(range(len(signal.channels)))
    selection = Selection(columns, signal.channels, None, signal.unit, [1.0] * len(columns), ())
    part = Part(path, signal, "rows", contents, selection, "the agent's recording")
    files = tuple(run.file for run in runs)
    return _LifeRecording(path, signal, "rows", files, part, (), lambda: iter([part]), runs=runs)
