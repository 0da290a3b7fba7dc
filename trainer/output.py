"""Writes a folder of results without harming anything else."""

import io
import tempfile
import zipfile
from pathlib import Path

import numpy as np

from edge_agent.errors import InputError
from edge_agent.plain import Arrays


def check_folder(folder: Path, marker: str, *, but_not: str | None = None) -> None:
    """Allows a new or empty folder, or one with an earlier result of the same kind."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. --out names a folder.")
    names = {entry.name for entry in folder.iterdir()} if folder.exists() else set()
    if names and (marker not in names or but_not in names):
        raise InputError(f"{folder} already holds other files. Give --out a new or empty folder.")


def write_folder(folder: Path, files: dict[str, bytes]) -> None:
    """All is written before anything is replaced, so a full disk leaves the earlier result whole."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".writing-") as staging:
        for name, content in files.items():
            (Path(staging) / name).write_bytes(content)
        for name in files:
            (Path(staging) / name).replace(folder / name)


def npz_bytes(arrays: Arrays) -> bytes:
    """Like `numpy.savez`, but with no time stamps, so that equal arrays give equal bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as entry:
                np.save(entry, array, allow_pickle=False)
    return buffer.getvalue()
