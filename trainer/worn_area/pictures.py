"""Which picture shows which edge at which inspection, from a folder tree or an index table."""

import re
from dataclasses import dataclass
from pathlib import Path

from natsort import natsorted

from edge_agent.errors import InputError
from edge_agent.readers.cells import parse_count
from edge_agent.readers.columns import read_named_table
from trainer.region import Region, parse_region

_SUFFIXES = {".tif", ".tiff", ".png", ".jpg", ".jpeg", ".bmp"}
_TREE = "RUN/STROKE/EDGE.tif, or RUN/STATION/STROKE/EDGE.tif"


@dataclass(frozen=True, slots=True)
class Picture:
    path: Path
    run: str
    station: str  # empty for a tool with one
    stroke: int
    edge: str
    region: Region | None = None


def find_pictures(source: Path) -> list[Picture]:
    """In the order of run, station, stroke and edge."""
    pictures = _from_tree(source) if source.is_dir() else _from_index(source)
    if not pictures:
        raise InputError(f"{source} holds no picture. Give an index table, or a folder with {_TREE}.")
    seen: dict[tuple[str, str, int, str], Path] = {}
    for picture in pictures:
        key = (picture.run, picture.station, picture.stroke, picture.edge)
        if key in seen:
            raise InputError(f"{seen[key]} and {picture.path} are both given as the same edge and stroke.")
        seen[key] = picture.path
        if picture.stroke < 1:
            raise InputError(f"{picture.path}: strokes count from 1. A new tool is at stroke 1.")
        for name in (picture.run, picture.station, picture.edge):
            if name.lstrip().startswith(("=", "+", "-", "@")):
                raise InputError(f"A spreadsheet would take the name {name!r} for a formula. Rename it.")
    return natsorted(pictures, key=lambda p: (p.run, p.station, p.stroke, p.edge))


def _from_tree(folder: Path) -> list[Picture]:
    pictures = []
    for path in folder.rglob("*"):
        parts = path.relative_to(folder).parts
        if path.suffix.lower() not in _SUFFIXES or any(part.startswith((".", "__")) for part in parts):
            continue
        stroke = re.fullmatch(r"(?:strokes?[ _-]?)?(\d+)", parts[-2], re.I) if len(parts) in (3, 4) else None
        if stroke is None:
            raise InputError(f"{path} is not filed as {_TREE}. Move it, or list the pictures in an index.")
        pictures.append(Picture(path, parts[0], "".join(parts[1:-2]), int(stroke[1]), path.stem))
    return pictures


def _from_index(index: Path) -> list[Picture]:
    required = ("run", "stroke", "edge", "file")
    named = read_named_table(index, required)
    pictures = []
    for line, cells in named.records:
        if empty := [column for column in required if not cells[column]]:
            raise named.table.fault(line, f"the {empty[0]} is empty")
        path = index.parent / cells["file"].replace("\\", "/")
        stroke = named.table.parse(line, cells["stroke"], parse_count)
        region = parse_region(cells["roi"]) if cells.get("roi") else None
        pictures.append(Picture(path, cells["run"], cells.get("station", ""), stroke, cells["edge"], region))
    return pictures
