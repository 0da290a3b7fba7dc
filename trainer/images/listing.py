"""Which pictures DATA holds, with their labels and what they have in common."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.vision.pictures import is_picture, pictures_under
from trainer.images.index import Listing, Photo, read_index
from trainer.images.options import PhotoReading
from trainer.recorded import is_recorded, recorded_frames

MAX_PICTURES = 100_000
_INDEXES = ("index.csv", "index.xlsx")
_SPLITS = {"train", "training", "val", "valid", "validation", "test", "testing"}
_MOST_VIEWS = 12  # a larger folder is a batch, not a part
_PART = re.compile(r".*?(?<![a-z])(?:part|piece|workpiece|teil|wp)[-_ ]?\d+")
_VIEW = re.compile(
    r"(?<![a-z])(?:(?:view|side|cam|camera|angle|ansicht|v)[-_ ]?\d+|(?:view|side)[-_ ]?[a-z]\b|\d+ ?deg)"
)


def list_photos(data: Path, reading: PhotoReading) -> Listing:
    if not data.exists():
        raise InputError(f"{data} does not exist.")
    if data.is_file():
        listing = read_index(data)
    elif index := next((path for path in sorted(data.iterdir()) if path.name.lower() in _INDEXES), None):
        listing = read_index(index)
    elif is_recorded(data):
        listing = _from_recordings(data, reading)
    else:
        listing = _from_folders(data)
    if not listing.photos:
        raise InputError(f"{data} holds no labelled picture. Give one folder for each class, or an index.")
    if len(listing.photos) > MAX_PICTURES:
        raise InputError(f"{data} holds {len(listing.photos):,} pictures. The limit is {MAX_PICTURES:,}.")
    if ((data if data.is_dir() else data.parent) / "simulated.json").exists():
        return replace(listing, simulated=True)
    return listing


def _from_recordings(folder: Path, reading: PhotoReading) -> Listing:
    frames = recorded_frames(folder, reading.tool, reading.station)
    photos = [Photo(frame.file, f"{frame.wear:.6f}".rstrip("0").rstrip("."), frame.life) for frame in frames]
    return Listing(
        photos, "life", frames[0].unit, frames[0].quantity, any(frame.simulated for frame in frames)
    )


def _from_folders(data: Path) -> Listing:
    """Folders such as train/ and test/ above the classes are pooled, and split anew."""
    entries = [entry for entry in sorted(data.iterdir()) if not entry.name.startswith((".", "__"))]
    folders = [entry for entry in entries if entry.is_dir()]
    if folders and all(folder.name.lower() in _SPLITS for folder in folders):
        folders = [each for folder in folders for each in sorted(folder.glob("[!.]*")) if each.is_dir()]
    if not folders and any(map(is_picture, entries)):
        raise InputError(
            f"The pictures in {data} have no label. Give one folder for each class, or an index."
        )
    photos = []
    for folder in folders:
        files = pictures_under(folder)
        beside = Counter(file.parent for file in files)
        for file in files:
            of_its_own = file.parent != folder and beside[file.parent] <= _MOST_VIEWS
            part = "" if of_its_own else _part_name(file.stem)
            photos.append(Photo(file, folder.name, f"{folder.name}/{file.parent.relative_to(folder)}/{part}"))
    return Listing(photos, "part")


def _part_name(stem: str) -> str:
    name = stem.lower()
    if part := _PART.match(name):
        return _VIEW.sub("", part[0])
    return _VIEW.sub("", name).strip("-_ ") or name
