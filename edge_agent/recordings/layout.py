"""A recordings folder has a folder for each tool life. In that are small files, which never change."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from edge_agent.errors import InputError
from edge_agent.plain import check_format

FORMAT = 1
FOLDER = "recordings"  # in the state folder
MARKER = "recordings.json"
_LIFE = "life-"
_NAME = re.compile(r"(\d{13})-(\d+)-(\d+)\.([a-z]+)(\.[a-z]+)")


@dataclass(frozen=True, slots=True)
class Kind:
    suffixes: tuple[str, ...]
    daily_share: float | None  # of the bytes that may be written; None is never held back
    weight: float  # its claim on a full quota, against the other kinds
    fewest: int  # files of a life, below which the oldest lives go instead


KINDS = {
    "strokes": Kind((".npz",), 0.45, 1.0, 6),
    "end": Kind((".npz",), 0.05, 0.5, 2),  # the first and last strokes after a start, mount or regrind
    "inspection": Kind((".npz",), 0.1, 1.0, 6),
    "alarm": Kind((".npz",), 0.1, 0.5, 3),
    "frame": Kind((".jpg", ".json"), 0.24, 0.5, 8),
    "life": Kind((".jsonl",), None, 100.0, 1000),  # mounts, regrinds and inspections
    "coils": Kind((".jsonl",), 0.02, 1.0, 16),
    "gaps": Kind((".jsonl",), 0.02, 0.25, 8),
    "log": Kind((".jsonl",), 0.02, 0.25, 8),
}


@dataclass(frozen=True, slots=True, order=True)
class Piece:
    """A file, or a frame's two."""

    serial: int  # rises within the life's folder
    first: int  # stroke; for a frame, the count of the life's photos
    last: int
    kind: str

    @property
    def names(self) -> list[str]:
        stem = f"{self.serial:013}-{self.first}-{self.last}.{self.kind}"
        return [stem + suffix for suffix in KINDS[self.kind].suffixes]


def life_name(life: str) -> str:
    """The prefix also keeps a spreadsheet from taking an id for a number."""
    return _LIFE + quote(life, safe="", errors="replace")[:100]


def life_folders(folder: Path) -> list[Path]:
    return sorted(each for each in folder.glob(f"{_LIFE}*") if each.is_dir())


def is_life_folder(path: Path) -> bool:
    path = path.resolve()
    return path.name.startswith(_LIFE) and path.is_dir() and (path.parent / MARKER).is_file()


def pieces_in(life_folder: Path) -> list[Piece]:
    """In the order of writing. A frame is listed even where one of its files is missing."""
    pieces = set()
    with suppress(FileNotFoundError), os.scandir(life_folder) as entries:
        for entry in entries:
            found = _NAME.fullmatch(entry.name)
            if found and found[4] in KINDS and found[5] in KINDS[found[4]].suffixes:
                pieces.add(Piece(int(found[1]), int(found[2]), int(found[3]), found[4]))
    return sorted(pieces)


def marker_bytes(press: str, folder_id: str) -> bytes:
    return json.dumps({"format": FORMAT, "press": press, "id": folder_id}).encode()


def read_marker(folder: Path) -> str:
    """The id that a recordings folder shares with its exports."""
    try:
        marker = json.loads((folder / MARKER).read_bytes())
    except ValueError:
        raise InputError(f"{folder / MARKER} is damaged.") from None
    check_format(marker, FORMAT, str(folder / MARKER))
    return str(marker.get("id"))
