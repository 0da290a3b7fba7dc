"""Finds recordings, and reads what each file says of itself. Damaged ones are skipped by name."""

import heapq
import logging
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from edge_agent.recordings import contents, layout
from edge_agent.recordings.contents import About, Caption, DamagedError, Event
from edge_agent.recordings.layout import KINDS, Piece

T = TypeVar("T", covariant=True)
_DEEPEST = 8  # folders, which also ends a loop of links
_CLOCK_SET = "2026"  # as the agent's own clock judges it


@dataclass(frozen=True, slots=True)
class Entry(Generic[T]):
    """A run of strokes, a frame or an event."""

    file: Path
    record: T
    origin: str  # the id of the recordings folder that the agent wrote it to
    first: int  # stroke, as the agent counted; 0 for a frame where nothing counts
    last: int
    shift: int = 0  # what that count falls short of the life's


Anything = Entry[About | Caption | Event]


def note(sentence: str) -> None:
    logging.getLogger(__name__).warning("%s", sentence)


@contextmanager
def skipping_damage(file: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        pass  # a running agent has just thinned it
    except DamagedError:
        note(f"{file} is damaged, and is skipped.")


def recordings_under(path: Path) -> list[Path]:
    """The folder itself, a state folder's, or those of several presses side by side."""
    if layout.is_life_folder(path):
        return [path.resolve().parent]
    found = []
    for parent, folders, files in os.walk(path, followlinks=True):
        if layout.MARKER in files:
            found.append(Path(parent))
        if layout.MARKER in files or len(Path(parent).relative_to(path).parts) >= _DEEPEST:
            folders.clear()
    return sorted(found)


class Survey:
    def __init__(self, path: Path) -> None:
        # Two exports of one press share files, which are read once.
        self._files: dict[str, dict[str, dict[int, tuple[Piece, Path]]]] = {}
        for folder in recordings_under(path):
            origin = layout.read_marker(folder)
            for life in layout.life_folders(folder):
                own = self._files.setdefault(life.name, {}).setdefault(origin, {})
                own |= {piece.serial: (piece, life) for piece in layout.pieces_in(life)}

    @property
    def lives(self) -> list[str]:
        return list(self._files)

    def entries(self, life: str, kinds: Collection[str]) -> list[Anything]:
        """In the order in which things happened: as written at each press, and by the clock between them."""
        presses = [
            [
                entry
                for _, (piece, folder) in sorted(files.items())
                if piece.kind in kinds
                for entry in _read(piece, folder, origin)
            ]
            for origin, files in self._files.get(life, {}).items()
        ]
        if all(entry.record.time >= _CLOCK_SET for entries in presses for entry in entries):
            return list(heapq.merge(*presses, key=lambda entry: entry.record.time))
        return list(heapq.merge(*presses, key=lambda entry: entry.first))


def _read(piece: Piece, folder: Path, origin: str) -> list[Anything]:
    file = folder / piece.names[-1]
    with skipping_damage(file):
        if KINDS[piece.kind].suffixes == (".npz",):
            return [Entry(file, contents.read_about(file), origin, piece.first, piece.last)]
        if piece.kind == "frame":
            caption = contents.read_caption(file)
            return [Entry(folder / piece.names[0], caption, origin, caption.stroke or 0, caption.stroke or 0)]
        return [
            Entry(file, event, origin, event.stroke, event.stroke) for event in contents.read_events(file)
        ]
    return []


def counted_on(entries: list[Anything]) -> list[Anything]:
    """The count goes on where it fell back, as after a restore or a move without the tool's state."""
    shift, reached, reached_at = 0, 0, ""
    left_at: dict[str, int] = {}  # each press's own count
    placed: list[Anything] = []
    frames: list[Anything] = []
    for entry in entries:
        record, shift_before = entry.record, shift
        if isinstance(record, Caption):
            frames.append(entry)
            continue
        # An event that had to wait for the disk is out of its order, and says nothing of the count.
        if isinstance(record, About) or (entry.file.stem.endswith("life") and record.time >= reached_at):
            start = entry.first - isinstance(record, About)
            resumes_own_count = abs(start - left_at.get(entry.origin, reached)) < abs(start - reached)
            if start < reached or resumes_own_count:
                shift += reached - start
            left_at[entry.origin] = reached = entry.last
            reached_at = record.time
            # A frame is written at once, and so ahead of the strokes around it.
            placed += [replace(f, shift=shift if f.first <= entry.last else shift_before) for f in frames]
            frames = []
        placed.append(replace(entry, shift=shift))
    return placed + [replace(each, shift=shift) for each in frames]
