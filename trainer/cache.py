"""Results on disk, by the content of what went in and the version of the code. None is a pickle."""

import hashlib
import json
import os
import re
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import TypeVar

import joblib
import numpy as np

import edge_agent
from edge_agent.errors import InputError
from edge_agent.plain import from_plain, to_plain
from trainer.output import npz_bytes

T = TypeVar("T")

MOST_BYTES = 2 * 2**30
_FORMAT = 1
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "umap-learn", "numba", "tensorflow", "keras")
_OURS = re.compile(r"presswear-[0-9a-f]{40}\.(npz|\w+\.partial)")  # nothing else in the folder is touched


@cache
def code_version() -> str:
    """Changes with any line of presswear, and with the libraries that it computes with."""
    digest = hashlib.sha256()
    for package in (Path(edge_agent.__file__).parent, Path(__file__).parent):
        for file in sorted(package.rglob("*.py")):
            digest.update(file.read_bytes())
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            digest.update(f"{library} {version(library)}".encode())
    return digest.hexdigest()


class Cache:
    """Any number of commands may share a folder. What was used longest ago goes first."""

    def __init__(self, folder: Path, most_bytes: int = MOST_BYTES) -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. --cache names a folder.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder, self._most_bytes = folder, most_bytes
        self._bytes = self._trim(most_bytes)

    def entry(self, function: Callable[..., object], arguments: tuple[object, ...]) -> Path:
        call = code_version(), function.__module__, function.__qualname__, arguments
        return self._folder / f"presswear-{joblib.hash(call, 'sha1')}.npz"

    def load(self, entry: Path, kind: type[T]) -> T | None:
        """None where the entry is missing or damaged: the zip's checksums show what a power cut left."""
        try:
            with entry.open("rb") as file, np.load(file, allow_pickle=False) as stored:
                arrays = dict(stored)
            os.utime(entry)
            return from_plain(kind, json.loads(arrays["document"].tobytes()), arrays, _FORMAT, str(entry))
        except (FileNotFoundError, EOFError, KeyError, ValueError, zipfile.BadZipFile, InputError):
            return None

    def save(self, entry: Path, result: object) -> None:
        document, arrays = to_plain(result, _FORMAT)
        text = np.frombuffer(json.dumps(document).encode(), np.uint8)
        content = npz_bytes({**arrays, "document": text})  # type: ignore[dict-item]
        handle, partial = tempfile.mkstemp(".partial", f"{entry.stem}.", self._folder)
        with os.fdopen(handle, "wb") as file:
            file.write(content)
        Path(partial).replace(entry)
        self._bytes += len(content)
        if self._bytes > self._most_bytes:
            self._bytes = self._trim(self._most_bytes * 3 // 4)  # room for many more, since a look costs

    def _trim(self, most_bytes: int) -> int:
        """Returns the size of what is left."""
        found = []
        for file in self._folder.iterdir():
            with suppress(FileNotFoundError):
                if _OURS.fullmatch(file.name):
                    status = file.stat()
                    found.append((status.st_mtime_ns, status.st_size, file))
        size = sum(each[1] for each in found)
        for _, freed, file in sorted(found):
            if size > most_bytes:
                file.unlink(missing_ok=True)
                size -= freed
        return size
