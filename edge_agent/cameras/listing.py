"""Finds the names that are new in a tree of folders, by looking, since a network share tells nobody."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge_agent.cameras.base import CameraFault

MOST_NAMES = 5_000_000
MOST_FOLDERS = 20_000
_CHUNK = 2048
_COARSE_S = 2.5  # a folder's time may not tell two changes within so long apart
_TOO_FULL = "The camera's folder holds too many files or folders. Move old ones away, or set camera.delete."


@dataclass(slots=True)
class _Folder:
    names: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))  # sorted hashes
    modified_ns: int = -1
    changed_at: float = 0.0
    listed_at: float = 0.0


class Listing:
    """It holds 8 bytes a name, and lists only the folders that have changed."""

    def __init__(self, root: Path) -> None:
        self._root = str(root)
        self._folders = {self._root: _Folder()}

    def new_files(self) -> Iterator[list[str]]:
        """In pieces, some empty, so that the caller can stop. A piece may come again if it stops early."""
        paths, room = (
            list(self._folders),
            MOST_NAMES - sum(len(each.names) for each in self._folders.values()),
        )
        for path in paths:
            try:
                yield from self._list(path, paths, room)
            except (FileNotFoundError, NotADirectoryError, PermissionError):
                if path == self._root:
                    raise
                self._folders[path] = _Folder()
                if not Path(path).is_dir():
                    del self._folders[path]

    def _list(self, path: str, paths: list[str], room: int) -> Iterator[list[str]]:
        folder, now = self._folders[path], time.monotonic()
        modified_ns = os.stat(path).st_mtime_ns  # noqa: PTH116 (a Path for each of thousands is slow)
        if modified_ns != folder.modified_ns:
            folder.modified_ns, folder.changed_at = modified_ns, now
        elif folder.listed_at > folder.changed_at + _COARSE_S:
            return
        chunks = [folder.names[:0]]
        with os.scandir(path) as entries:
            while chunk := list(islice(entries, _CHUNK)):
                if len(chunks) * _CHUNK > room + len(folder.names) + _CHUNK or len(paths) > MOST_FOLDERS:
                    raise CameraFault(_TOO_FULL)
                chunks.append(np.array([hash(each.name) for each in chunk], np.int64))
                files = []
                for entry in (chunk[at] for at in _absent(chunks[-1], folder.names)):
                    if not entry.is_dir(follow_symlinks=False):
                        files.append(entry.path)
                    elif not entry.name.startswith(".") and entry.path not in self._folders:
                        self._folders[entry.path] = _Folder()
                        paths.append(entry.path)
                yield files
        folder.names, folder.listed_at = np.sort(np.concatenate(chunks)), now


def _absent(hashes: NDArray[np.int64], known: NDArray[np.int64]) -> list[int]:
    if not len(known):
        return list(range(len(hashes)))
    absent: list[int] = np.flatnonzero(known.take(known.searchsorted(hashes), mode="clip") != hashes).tolist()
    return absent
