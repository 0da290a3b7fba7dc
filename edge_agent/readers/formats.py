"""Which files are recordings, and which module reads each."""

import re
from importlib import import_module
from pathlib import Path

from natsort import natsorted, ns

from edge_agent.errors import InputError
from edge_agent.readers.contents import Contents, Layout

# Each module has `read(path, layout) -> Contents`, and is imported when its first file is opened.
_MODULES = {".npy": "npy", ".csv": "text", ".tsv": "text", ".txt": "text", ".dat": "text", ".asc": "text"}
_NOT_A_RECORDING = re.compile(r"\.|~\$|__|(inspections?|readme|notes?|licen[cs]e|truth)(?![a-z])", re.I)


def read_contents(path: Path, layout: Layout) -> Contents:
    if path.suffix.lower() not in _MODULES:
        raise InputError(f"{path} is not a kind of file that can be read. These are: {', '.join(_MODULES)}.")
    module = import_module(f"edge_agent.readers.{_MODULES[path.suffix.lower()]}")
    contents: Contents = module.read(path, layout)
    return contents


def is_recording(path: Path) -> bool:
    """Whether this entry of a data folder is a recording, and not a sidecar, a note or the inspections."""
    return bool(files_in(path)) and not _NOT_A_RECORDING.match(path.name) if path.is_dir() else _is_part(path)


def run_name(path: Path) -> str:
    """The name by which inspections and sidecars refer to a recording."""
    return path.absolute().name if path.is_dir() else path.stem


def files_in(folder: Path) -> list[Path]:
    """The files of a recording that is a folder, with `2.csv` before `10.csv`."""
    return natsorted(filter(_is_part, folder.iterdir()), key=lambda file: file.stem, alg=ns.IGNORECASE)


def _is_part(path: Path) -> bool:
    if not path.is_file() or path.suffix.lower() not in _MODULES or _NOT_A_RECORDING.match(path.name):
        return False
    if path.suffix.lower() == ".txt":  # as often a note as a recording
        from edge_agent.readers.text import holds_samples

        return holds_samples(path)
    return True
