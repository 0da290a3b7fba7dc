"""The agent's own recordings as training data."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trainer.data import DataSet, Reading


@dataclass(frozen=True, slots=True)
class RecordedFrame:
    file: Path
    life: str
    wear: float  # interpolated between two inspections
    unit: str
    quantity: str
    simulated: bool


def is_recorded(path: Path) -> bool:
    """Whether this is a folder of the agent's recordings, or holds such folders."""
    return any(any(path.glob(f"{above}recordings.json")) for above in ("", "*/", "*/*/"))


def load_recorded(path: Path, reading: "Reading") -> "DataSet":
    raise NotImplementedError


def recorded_frames(path: Path, tool: str | None = None) -> list[RecordedFrame]:
    raise NotImplementedError
