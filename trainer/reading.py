"""The user's reading options, and the recordings that a folder holds under them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from natsort import natsorted

from edge_agent.readers import Recording, is_recording, open_recording
from edge_agent.readers.formats import files_in
from edge_agent.readers.part import Options
from edge_agent.readers.stroke_files import holds_stroke_files
from trainer.lives import MIN_STROKES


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

    def recordings_in(self, folder: Path) -> list[Path]:
        """A folder whose files are one stroke each is itself the recording."""
        files, options = files_in(folder), Options(self.sample_rate_hz, self.channels, self.cam, self.unit)
        if len(files) >= MIN_STROKES and holds_stroke_files(files, self.layout, options):
            return [folder]
        return [entry for entry in natsorted(folder.iterdir()) if is_recording(entry)]
