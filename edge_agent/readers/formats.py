"""Which files are recordings, and which module reads each."""

import re
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from natsort import natsorted, ns

from edge_agent.errors import InputError
from edge_agent.readers.contents import Contents, Layout
from edge_agent.readers.libraries import library_errors
from edge_agent.readers.table import WORKBOOKS


class Format(NamedTuple):
    name: str
    module: str  # has `read(path, layout, wanted) -> Contents`, and is imported for its first file


FORMATS = {
    ".npy": Format("NumPy", "npy"),
    **dict.fromkeys((".csv", ".tsv", ".txt", ".dat", ".asc"), Format("text", "text")),
    ".lvm": Format("LabVIEW measurement", "lvm"),
    **dict.fromkeys((".parquet", ".pq"), Format("Parquet", "parquet")),
    ".tdms": Format("TDMS", "tdms"),
    ".mat": Format("MATLAB", "mat"),
}
_NOT_A_RECORDING = re.compile(
    r"\.|~\$|__|(inspections?|readme|notes?|licen[cs]e|truth|tool[ _-]?room)(?![a-z])", re.I
)


def read_contents(path: Path, layout: Layout, wanted: Sequence[str | int]) -> Contents:
    """`wanted` are the channels that the user named, for a format that can hold several recordings."""
    if (known := FORMATS.get(path.suffix.lower())) is None:
        raise InputError(f"{path} is not a kind of file that can be read. These are: {', '.join(FORMATS)}.")
    with library_errors(path, known.name):
        module = import_module(f"edge_agent.readers.{known.module}")
    contents: Contents = module.read(path, layout, wanted)
    return contents


def is_table(path: Path) -> bool:
    """Whether this may be a table that someone keeps by hand."""
    suffixes = (".csv", ".tsv", ".txt", *WORKBOOKS)
    return path.suffix.lower() in suffixes and not path.name.startswith((".", "~$")) and path.is_file()


def may_be_recording(path: Path) -> bool:
    """By its name: not hidden, and not a note, the inspections or the toolroom's log."""
    return not _NOT_A_RECORDING.match(path.name)


def run_name(path: Path) -> str:
    """The name by which inspections and sidecars refer to a recording."""
    return path.absolute().name if path.is_dir() else path.stem


def files_in(folder: Path) -> list[Path]:
    """The files of a recording that is a folder, with `2.csv` before `10.csv`."""
    return natsorted(filter(is_part, folder.iterdir()), key=lambda file: file.stem, alg=ns.IGNORECASE)


def is_part(path: Path) -> bool:
    if not path.is_file() or path.suffix.lower() not in FORMATS or not may_be_recording(path):
        return False
    if path.suffix.lower() == ".txt":  # as often a note as a recording
        from edge_agent.readers.text import holds_samples

        return holds_samples(path)
    return True
