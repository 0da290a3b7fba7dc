"""The recordings folder as the agent writes it: within its quota, its daily bytes and the disk."""

import shutil
import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

from edge_agent.messages.values import random_id
from edge_agent.recordings import layout
from edge_agent.recordings.allowance import Allowance, share_left_after
from edge_agent.recordings.layout import KINDS, Piece
from edge_agent.recordings.settings import MB, RecordingSettings
from edge_agent.recordings.stock import MOST_FILES, Stock, on_disk
from edge_agent.recordings.thinning import Series
from edge_agent.recordings.trouble import Trouble
from edge_agent.store.database import flush
from edge_agent.store.files import write_whole
from edge_agent.store.space import LOW_DISK_BYTES

_LAST_FREE_BYTES = 4 * LOW_DISK_BYTES  # below this whole lives go, before the outbox has to drop anything
_LARGEST_SHARE = 1 / 4  # of the quota, for one file
_FULL_SHARE = 0.8
_DISK_LOW = "The disk is nearly full, so recordings are thinned or dropped to leave it room."
_TOO_LARGE = "recordings.max_mb is too small for strokes or frames of this size, so they are not recorded."


class Archive:
    def __init__(
        self,
        settings: RecordingSettings,
        folder: Path,
        press: str,
        now: Callable[[], float],
        trouble: Trouble,
    ) -> None:
        """What was written lately is charged again, or each restart would bring a fresh allowance."""
        self._folder, self._press, self._now, self._trouble = folder, press, now, trouble
        self._quota_bytes, self._reserve_bytes = settings.max_mb * MB, settings.keep_free_mb * MB
        self.written_bytes = 0
        self.take_stock()
        share_left = share_left_after(self.stock.found, settings.daily_mb * MB, time.time())
        self._allowances = {
            name: Allowance(kind.daily_share * settings.daily_mb * MB, now(), share_left)
            for name, kind in KINDS.items()
            if kind.daily_share
        }

    def take_stock(self) -> None:
        """Finds the folder as it really is, after an error or after someone has deleted from it."""
        self._mark()
        self.stock, self.is_stale = Stock(self._folder, self._quota_bytes), False

    def allows(self, kind: str) -> bool:
        return kind not in self._allowances or self._allowances[kind].share_left(self._now()) > 0

    def wants(self, life: str, kind: str, first: int) -> bool:
        """Whether a file may be written, and would outlast the next thinning."""
        series, allowance = self.stock.series.get((life, kind), Series()), self._allowances[kind]
        spacing = max(series.spacing, allowance.spacing(series.latest, self._now()))
        return not 0 <= first - series.latest < spacing and self.allows(kind)

    def latest(self, life: str, kind: str) -> int:
        return self.stock.series.get((life, kind), Series()).latest

    def add(self, life: str, kind: str, span: tuple[int, int], contents: Sequence[bytes], count: int) -> bool:
        """Says whether it was written. If not, `count` strokes or photos are lost."""
        size_bytes = sum(on_disk(len(content)) for content in contents)
        needs_free = _LAST_FREE_BYTES // 2 if kind == "life" else self._reserve_bytes
        if kind in self._allowances:
            self._allowances[kind].spend(size_bytes, self._now())
        try:
            if size_bytes > _LARGEST_SHARE * self._quota_bytes:
                self._trouble.note(_TOO_LARGE, count)
            elif self.make_room(size_bytes, life) - size_bytes < needs_free:
                self._trouble.note(_DISK_LOW, count)
            else:
                # By the clock too, so that a life that was exported and deleted does not repeat its serials.
                serial = max(self.stock.serials.get(life, 0) + 1, int(1000 * time.time()))
                piece = Piece(serial, *span, kind)
                self._write(life, piece, contents)
                self.stock.enter(life, piece, size_bytes)
                self.written_bytes += size_bytes
                return True
        except OSError as error:
            self.is_stale = True
            self._trouble.note_error(error, count)
        return False

    def relabel(self, life: str, kinds: Sequence[str], strokes: range, new_kind: str) -> None:
        """Moves the latest runs of these kinds, if they end among these strokes, to another series."""
        for kind in kinds:
            sizes = self.stock.series.get((life, kind), Series()).sizes
            for piece in sorted(islice(reversed(sizes), len(strokes))):
                if piece.last in strokes:
                    self.stock.relabel(life, piece, new_kind)

    def make_room(self, size_bytes: int = 0, life: str | None = None) -> int:
        """For a file of this life, which is the last to go. Returns the disk's free bytes."""
        stock = self.stock
        available = stock.used_bytes + shutil.disk_usage(self._folder).free
        room = min(self._quota_bytes, available - self._reserve_bytes)
        stock.thin(room - size_bytes)
        # Whatever else fills the disk may be gone tomorrow, so it costs whole lives only as the last resort.
        stock.clear(min(self._quota_bytes, available - _LAST_FREE_BYTES) - size_bytes, life)
        if stock.used_bytes + size_bytes < _FULL_SHARE * room and stock.files < _FULL_SHARE * MOST_FILES:
            for series in stock.series.values():
                series.spacing = 0
        elif room < self._quota_bytes and stock.files < _FULL_SHARE * MOST_FILES:
            self._trouble.note(_DISK_LOW)
        return available - stock.used_bytes

    def _write(self, life: str, piece: Piece, contents: Sequence[bytes]) -> None:
        if not (self._folder / life).exists():
            (self._folder / life).mkdir()
            flush(self._folder)
        for name, content in zip(piece.names, contents, strict=True):
            write_whole(self._folder / life / name, content)

    def _mark(self) -> None:
        self._folder.mkdir(exist_ok=True)
        if not (self._folder / layout.MARKER).exists():
            write_whole(self._folder / layout.MARKER, layout.marker_bytes(self._press, random_id()))
        layout.read_marker(self._folder)
