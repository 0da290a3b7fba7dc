"""A table of pictures: `image,label[,part][,view][,life]`."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from edge_agent.readers.columns import NamedTable, read_named_table
from edge_agent.readers.headings import WEAR_UNITS, fold, split_heading
from edge_agent.readers.table import open_table

_IMAGE = ("image", "file", "filename", "path", "imagepath", "imagefile", "filepath", "picture", "photo")
_LABEL = ("label", "labels", "class", "radius", "edgeradius", "wear")
_PART = ("part", "partid", "partno", "partnumber", "workpiece", "workpieceid")
_LIFE = ("life", "lifeid")


@dataclass(frozen=True, slots=True)
class Photo:
    file: Path
    label: str
    group: str  # the pictures of a group stay on one side of the split


@dataclass(frozen=True)
class Listing:
    photos: list[Photo]
    grouped_by: Literal["part", "life"]
    unit: str | None = None
    quantity: str | None = None
    simulated: bool = False


def read_index(index: Path) -> Listing:
    """Paths start at the index, and may be written as on Windows."""
    heads = (fold(cell.lstrip("# ")) for row in open_table(index).head(20, 1000) for cell in row.cells)
    image = next((head for head in heads if _plain(head) in _IMAGE), "image")
    named = read_named_table(index, [image])
    label, part, life = (_column(named, names) for names in (_LABEL, _PART, _LIFE))
    if label is None:
        raise named.table.fault(named.header_line, "there is no column named label")
    unit = split_heading(label)[1]
    if unit and unit not in WEAR_UNITS:
        raise named.table.fault(named.header_line, f"the unit {unit!r} is none of um, mm and pct")
    names_in = cache(_names_in)
    photos = []
    for line, cells in named.records:
        if empty := [column for column in (image, label, life or part) if column and not cells[column]]:
            raise named.table.fault(line, f"the {empty[0]} is empty")
        file = index.parent
        for name in Path(cells[image].replace("\\", "/")).parts:
            file /= name if (file / name).exists() else names_in(file).get(name.casefold(), name)
        if not file.is_file():
            raise named.table.fault(line, f"there is no picture {file}")
        photos.append(Photo(file, cells[label], fold(cells[group]) if (group := life or part) else str(file)))
    return Listing(photos, "life" if life else "part", WEAR_UNITS.get(unit or ""))


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", split_heading(heading)[0])


def _column(named: NamedTable, names: Collection[str]) -> str | None:
    return next((column for name in names for column in named.columns if _plain(column) == name), None)


def _names_in(folder: Path) -> dict[str, str]:
    return {entry.name.casefold(): entry.name for entry in folder.glob("*")}
