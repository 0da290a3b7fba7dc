"""Keeping the database within its cap and its disk, by deleting messages and never state."""

import os
import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path

from edge_agent.store.database import LOG_BYTES, PAGE_BYTES, transaction
from edge_agent.store.progress import Progress

LOW_DISK_BYTES = 16 * 2**20  # with less than this free, the file stops growing
_FLOOR_BYTES = 2 * 2**20  # room for messages that the file keeps even on a full disk
_BALLAST_BYTES = 2 * LOG_BYTES + 2 * _FLOOR_BYTES
_SLACK_BYTES = 256 * 2**10  # free pages for the next commits
_ROWS_A_STEP = 500
_STEPS_A_CALL = 20  # bounds how long a stroke can wait


class Space:
    def __init__(self, folder: Path, max_bytes: int) -> None:
        self._folder, self._max_bytes = folder, max_bytes
        self._ballast = folder / "ballast"
        self.disk_is_low = False

    def lay_ballast(self) -> None:
        """Hold some disk back, since SQLite needs room even to delete."""
        with suppress(OSError):
            is_whole = self._ballast.exists() and self._ballast.stat().st_size >= _BALLAST_BYTES
            if not is_whole and self._free_bytes() > LOW_DISK_BYTES + _BALLAST_BYTES:
                self.release_ballast()
                self._ballast.write_bytes(os.urandom(_BALLAST_BYTES))  # zeros could be compressed away

    def keep_as_ballast(self, log: Path) -> None:
        """SQLite deletes its log on closing. On a full disk, the next start needs that room again."""
        with suppress(OSError):
            self._ballast.hardlink_to(log)

    def release_ballast(self) -> bool:
        with suppress(OSError):
            self._ballast.unlink()
            return True
        return False

    def claim_room(self, db: sqlite3.Connection) -> None:
        """Turn freed disk into log and free pages, before whatever filled the disk takes it too."""
        db.execute("INSERT OR REPLACE INTO documents VALUES ('room', zeroblob(?))", (_FLOOR_BYTES,))
        db.execute("DELETE FROM documents WHERE key = 'room'")

    def fit_to_disk(self, db: sqlite3.Connection) -> None:
        """New pages wait in the log. If the file had no room for them, the log could never be reused."""
        if self._free_bytes() < LOW_DISK_BYTES:
            db.execute("PRAGMA wal_checkpoint")
        most_bytes = _pragma_bytes(db, "page_count") + self._free_bytes() // 3
        db.execute(f"PRAGMA max_page_count = {min(most_bytes // PAGE_BYTES, 2**30)}")

    def trim(self, db: sqlite3.Connection, progress: Progress, keep_s: float) -> None:
        """Delete what has expired, then what does not fit: acknowledged messages first, oldest first."""
        self.disk_is_low = self._free_bytes() < LOW_DISK_BYTES
        self.fit_to_disk(db)
        for topic, seq in progress.expired(keep_s).items():
            for _ in range(_STEPS_A_CALL):
                if not _delete_oldest(db, topic, seq):
                    break
        limit_bytes = self._max_bytes
        if self.disk_is_low:
            limit_bytes = min(limit_bytes, max(_pragma_bytes(db, "page_count"), _FLOOR_BYTES))
        while used_bytes(db) > limit_bytes - _SLACK_BYTES and _drop_oldest(db, progress):
            pass
        if not self.disk_is_low:
            self.lay_ballast()
            if _pragma_bytes(db, "freelist_count") > 2 * _SLACK_BYTES:
                db.executescript(f"PRAGMA incremental_vacuum({2 * LOG_BYTES // PAGE_BYTES})")
                db.execute("PRAGMA wal_checkpoint")  # only this shortens the file

    def _free_bytes(self) -> int:
        return shutil.disk_usage(self._folder).free


def used_bytes(db: sqlite3.Connection) -> int:
    return _pragma_bytes(db, "page_count") - _pragma_bytes(db, "freelist_count")


def ends(db: sqlite3.Connection, topic: str) -> tuple[int, int]:
    """The oldest and newest stored `seq`, or zeros. Two queries, since SQLite would scan for both at once."""
    oldest, newest = db.execute(
        f"SELECT (SELECT min(seq) FROM {topic}), (SELECT max(seq) FROM {topic})"
    ).fetchone()
    return oldest or 0, newest or 0


def make_room(db: sqlite3.Connection, progress: Progress, needed_bytes: int) -> None:
    while _pragma_bytes(db, "freelist_count") < needed_bytes + _SLACK_BYTES and _drop_oldest(db, progress):
        pass


def _drop_oldest(db: sqlite3.Connection, progress: Progress) -> bool:
    """Takes from the longest topic, so that the few events outlast the many strokes."""
    spans = {topic: ends(db, topic) for topic in progress.cursors}
    topics = sorted(spans, key=lambda topic: spans[topic][0] - spans[topic][1])
    if any(_delete_oldest(db, topic, progress.cursors[topic].acked) for topic in topics):
        return True
    # The newest stay, or state that alone fills the cap would stop delivery to a working broker.
    dropped = _delete_oldest(db, topics[0], spans[topics[0]][1] - _ROWS_A_STEP)
    progress.dropped += dropped
    return dropped > 0


def _delete_oldest(db: sqlite3.Connection, topic: str, up_to: int) -> int:
    oldest = ends(db, topic)[0]
    if not 0 < oldest <= up_to:
        return 0
    with transaction(db):
        return db.execute(
            f"DELETE FROM {topic} WHERE seq <= ?", (min(up_to, oldest + _ROWS_A_STEP - 1),)
        ).rowcount


def _pragma_bytes(db: sqlite3.Connection, pages: str) -> int:
    return int(db.execute(f"PRAGMA {pages}").fetchone()[0]) * PAGE_BYTES
