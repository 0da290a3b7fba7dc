"""Follows picture files from their first byte until they are whole."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

FOLLOWED = 1000  # of the newest files, since many cameras write over a ring of names
MOST_UNSETTLED = 20_000
_REVISIT_S = 1.0
_TAIL_BYTES = 64


class Stamp(NamedTuple):
    modified_ns: int
    size: int
    inode: int


def stamp_of(path: Path) -> Stamp | None:
    """None for what is gone, or no plain file. A link could lead to any picture on the box."""
    with suppress(FileNotFoundError, NotADirectoryError):
        status = path.lstat()
        return Stamp(status.st_mtime_ns, status.st_size, status.st_ino) if S_ISREG(status.st_mode) else None
    return None


@dataclass(frozen=True, slots=True)
class Arrival:
    path: Path
    stamp: Stamp
    begun_ns: int  # the earliest time at which it was seen to be written
    seen_s: float  # with this stamp
    is_resumed: bool = False  # it was taken for whole before, when its writer had only paused
    is_old: bool = False  # it was there at the start
    tail: bytes = b""


class Arrivals:
    def __init__(self, settle_s: float, *, delete: bool) -> None:
        self._settle_s, self._delete = settle_s, delete
        self._unsettled: dict[Path, Arrival] = {}
        self._settled: dict[Path, Arrival] = {}  # the oldest first
        self._revisit_s, self._is_ring = 0.0, False

    @property
    def has_room_for_old(self) -> bool:
        return len(self._settled) < FOLLOWED

    def note_old(self, path: Path) -> None:
        if stamp := stamp_of(path):
            self._settled[path] = Arrival(path, stamp, stamp.modified_ns, 0.0, is_old=True)

    def note_new(self, path: Path, now_s: float) -> None:
        is_known = path in self._unsettled or path in self._settled
        if not is_known and len(self._unsettled) < MOST_UNSETTLED and (stamp := stamp_of(path)):
            self._unsettled[path] = Arrival(path, stamp, stamp.modified_ns, now_s)

    def whole(self, now_s: float) -> list[Arrival]:
        """Those that have stopped changing, the oldest first."""
        known = {each.stamp for each in self._settled.values()} if self._unsettled else set()
        if self._is_ring or now_s >= self._revisit_s:
            self._revisit_s = now_s + _REVISIT_S
            self._revisit(now_s)
        # One with a known stamp has only been renamed.
        found = sorted(
            (each for each in self._settle(now_s) if each.stamp not in known), key=lambda a: a.stamp
        )
        while len(self._settled) > FOLLOWED:
            oldest = self._settled.pop(next(iter(self._settled)))
            if self._delete and not oldest.is_old and stamp_of(oldest.path) == oldest.stamp:
                oldest.path.unlink(missing_ok=True)
        return found

    def _settle(self, now_s: float) -> Iterator[Arrival]:
        for path, arrival in list(self._unsettled.items()):
            stamp = stamp_of(path)
            if stamp is None:
                del self._unsettled[path]
            elif stamp != arrival.stamp:
                self._unsettled[path] = replace(arrival, stamp=stamp, seen_s=now_s)
            elif now_s >= arrival.seen_s + self._settle_s:
                del self._unsettled[path]
                self._settled[path] = replace(arrival, tail=_tail(path, stamp.size))
                yield arrival

    def _revisit(self, now_s: float) -> None:
        for path, before in list(self._settled.items()):
            if (stamp := stamp_of(path)) and stamp != before.stamp:
                has_grown = stamp.inode == before.stamp.inode and stamp.size > before.stamp.size
                resumed = has_grown and not before.is_old and _tail(path, before.stamp.size) == before.tail
                begun_ns = before.begun_ns if resumed else stamp.modified_ns
                self._unsettled[path] = Arrival(path, stamp, begun_ns, now_s, resumed)
                self._is_ring |= not resumed
                del self._settled[path]


def _tail(path: Path, size: int) -> bytes:
    """The last bytes before `size`, which stay where a file is continued and change where it is replaced."""
    with suppress(OSError), path.open("rb") as file:
        file.seek(start := max(0, size - _TAIL_BYTES))
        return file.read(size - start)
    return b""
