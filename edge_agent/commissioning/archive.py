"""Reads a tar archive from a pipe, trusting none of its names."""

import shutil
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from edge_agent.errors import InputError

_MOST_MEMBERS = 100_000
_SPARE_BYTES = 64 * 2**20  # left free for a running agent


class Member(NamedTuple):
    path: PurePosixPath
    size_bytes: int
    content: IO[bytes]  # readable until the next member

    def save(self, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        if self.size_bytes > shutil.disk_usage(target.parent).free - _SPARE_BYTES:
            raise InputError(f"The disk has no room for {self.path}, of {self.size_bytes >> 20} MB.")
        with target.open("wb") as file:
            shutil.copyfileobj(self.content, file)


@contextmanager
def read_archive(stream: IO[bytes], what: str) -> Iterator[Iterator[Member]]:
    try:
        with tarfile.open(fileobj=stream, mode="r|*") as archive:
            yield _files(archive, what)
    except (tarfile.TarError, zlib.error, EOFError) as error:
        raise InputError(f"{what} is no tar archive, or is damaged or cut short ({error}).") from None


def _files(archive: tarfile.TarFile, what: str) -> Iterator[Member]:
    for count, entry in enumerate(archive):
        path = PurePosixPath(entry.name)
        if path.is_absolute() or ".." in path.parts or not entry.name.isprintable():
            raise InputError(f"{what} is refused: the path {entry.name[:200]!r} is not safe.")
        if not (entry.isfile() or entry.isdir()):
            raise InputError(f"{what} is refused: {entry.name[:200]!r} is a link or a device.")
        if count >= _MOST_MEMBERS:
            raise InputError(f"{what} is refused: it holds over {_MOST_MEMBERS} files.")
        if content := archive.extractfile(entry):
            yield Member(path, entry.size, content)
