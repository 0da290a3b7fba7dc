"""The files in a recordings folder, as the agent keeps track of them and deletes them."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from edge_agent.recordings import layout, thinning
from edge_agent.recordings.layout import KINDS, Piece
from edge_agent.recordings.thinning import Key, Series

MOST_FILES = 30_000  # bounds the memory, and the time to list them
_BLOCK_BYTES = 4096  # the least that a file takes of the disk


def on_disk(size_bytes: int) -> int:
    return -(-size_bytes // _BLOCK_BYTES) * _BLOCK_BYTES


class Stock:
    def __init__(self, folder: Path, quota_bytes: int) -> None:
        """Also clears away what a power cut left half-written."""
        self._folder, self._quota_bytes = folder, quota_bytes
        self.used_bytes = self.files = 0
        self.series: dict[Key, Series] = {}
        self.serials: dict[str, int] = {}  # each life's latest, with the life written last at the end
        found: list[tuple[float, int, str]] = []
        for life in layout.life_folders(folder):
            for partial in life.glob(".*.partial"):
                partial.unlink()
            for piece in layout.pieces_in(life):
                try:
                    stats = [(life / name).stat() for name in piece.names]
                except FileNotFoundError:
                    self.unlink(life.name, piece)
                    continue
                size = sum(on_disk(stat.st_size) for stat in stats)
                self.enter(life.name, piece, size)
                found.append((stats[0].st_mtime, size, life.name))
        found.sort()
        self.found = [each[:2] for each in found]  # the time and size of each
        for *_, name in found:
            self.serials[name] = self.serials.pop(name)

    def enter(self, life: str, piece: Piece, size_bytes: int) -> None:
        self.serials[life] = max(self.serials.pop(life, 0), piece.serial)
        series = self.series.setdefault((life, piece.kind), Series())
        series.sizes[piece], series.latest = size_bytes, piece.first
        series.size_bytes += size_bytes
        self.used_bytes += size_bytes
        self.files += 1

    def relabel(self, life: str, piece: Piece, kind: str) -> None:
        moved = replace(piece, kind=kind)
        with suppress(FileNotFoundError):
            (self._folder / life / piece.names[0]).rename(self._folder / life / moved.names[0])
        self.enter(life, moved, self._strike(life, piece))

    def unlink(self, life: str, piece: Piece) -> None:
        for name in piece.names:
            (self._folder / life / name).unlink(missing_ok=True)

    def thin(self, limit_bytes: int, *, to_nothing: bool = False) -> None:
        def measure(series: Series) -> int:
            return series.size_bytes if self.used_bytes > limit_bytes else len(series.sizes)

        while self._is_over(limit_bytes):
            key = thinning.fattest(self.series, measure, None if to_nothing else self._quota_bytes)
            if key is None:
                return
            pieces, hole = thinning.most_crowded(self.series[key])
            self.series[key].spacing = hole // 2
            self._delete(key[0], pieces)

    def clear(self, limit_bytes: int, spared: str | None) -> None:
        """Deletes whole lives, where thinning further would leave none of any use."""
        spared = spared or next(reversed(self.serials), None)
        while self._is_over(limit_bytes) and (others := [each for each in self.serials if each != spared]):
            life = thinning.least_missed(self.series, others)
            for kind in KINDS:  # events last, so that a power cut leaves no stroke without them
                self._delete(life, list(self.series.get((life, kind), Series()).sizes))
            del self.serials[life]
            with suppress(OSError):  # it stays if someone has put a file in it
                (self._folder / life).rmdir()
        self.thin(limit_bytes, to_nothing=True)

    def _is_over(self, limit_bytes: int) -> bool:
        return self.used_bytes > max(limit_bytes, 0) or self.files >= MOST_FILES

    def _delete(self, life: str, pieces: list[Piece]) -> None:
        for piece in pieces:
            self.unlink(life, piece)
            self._strike(life, piece)

    def _strike(self, life: str, piece: Piece) -> int:
        series = self.series[life, piece.kind]
        size_bytes = series.sizes.pop(piece)
        series.size_bytes -= size_bytes
        self.used_bytes -= size_bytes
        self.files -= 1
        if not series.sizes:
            del self.series[life, piece.kind]
        return size_bytes
