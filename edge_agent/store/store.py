"""Documents and outgoing messages, staged and then committed in one transaction."""

import sqlite3
import time
from collections import deque
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.messages.reports import OutboxHealth
from edge_agent.messages.topics import QUEUED, STROKE
from edge_agent.store import salvage
from edge_agent.store.database import DiskError, NoRoomError, flush, sorted_errors, transaction
from edge_agent.store.files import make_folder, sole_use
from edge_agent.store.guarded import GuardedDatabase
from edge_agent.store.packing import pack, unpack
from edge_agent.store.progress import KEY, Cursor, Progress
from edge_agent.store.seq_mark import RESERVE, SeqMark
from edge_agent.store.settings import OutboxSettings
from edge_agent.store.space import Space, ends, make_room, used_bytes

_MOST_UNSAVED = 50_000  # messages of a topic that wait in memory while the disk takes nothing
_MOST_RESENDS = 100
_RETRY_S = 1.0
_PADDING_BYTES = 128  # SQLite overwrites a value of unchanged size in place, which takes fewer pages


class Store:
    """One thread stages and commits. `read`, `committed`, `progress` and `sync` are for any thread."""

    def __init__(self, folder: Path, settings: OutboxSettings) -> None:
        self._settings = settings
        self._documents: dict[str, bytes | None] = {}
        self._messages: dict[str, deque[tuple[int, bytes]]] = {topic: deque() for topic in QUEUED}
        self._write_problem: str | None = None
        self._retry_at = 0.0
        self._saved_progress = ""
        self._upkeep_at = time.monotonic()
        self.progress = Progress()
        make_folder(folder)
        with ExitStack() as opened:
            opened.enter_context(sole_use(folder, f"Another agent is running on the state in {folder}."))
            self._mark = SeqMark(folder)
            opened.callback(self._mark.close)
            self._space = Space(folder, settings.max_mb * 10**6)
            self.database = GuardedDatabase(folder, self._space, self._refill)
            opened.callback(self.database.close)
            try:
                self._resume()
            except DiskError as error:
                raise InputError(f"The state in {folder} cannot be opened: {error}.") from error
            self._opened = opened.pop_all()

    def _resume(self) -> None:
        saved = self.get(KEY)
        self.progress = Progress.model_validate_json(saved) if saved else Progress()
        mark, stored = self._mark, {}
        for topic, cursor in self.progress.cursors.items():
            stored[topic] = max(self.database.run(partial(ends, topic=topic))[1], cursor.acked)
        if not saved and any(mark.found.values()) and not self.database.damage:
            self.database.damage = "The database was missing or empty. The tools' wear is lost."
        reserve = RESERVE if (saved or mark.found) and not mark.exact else 0
        self.newest = {topic: max(seq, mark.found.get(topic, 0)) + reserve for topic, seq in stored.items()}
        self.skipped = range(stored[STROKE] + 1, self.newest[STROKE] + 1)
        self.progress.note_jumps(stored, self.newest)
        self._mark.note(self.newest)
        self.committed = dict(self.newest)
        self._stage_progress()
        self._space.lay_ballast()

    def get(self, key: str) -> bytes | None:
        def select(db: sqlite3.Connection) -> bytes | None:
            row = db.execute("SELECT value FROM documents WHERE key = ?", (key,)).fetchone()
            return unpack(row[0]) if row else None

        return self._documents[key] if key in self._documents else self.database.run(select)

    def put(self, key: str, value: bytes | None) -> None:
        """None deletes."""
        self._documents[key] = value

    def append(self, topic: str, payload: bytes) -> None:
        """The payload must carry `newest[topic] + 1` as its `seq`."""
        self.newest[topic] += 1
        self._messages[topic].append((self.newest[topic], pack(payload)))

    def commit(self) -> bool:
        """False if the disk takes nothing. What was staged then waits in memory for the next commit."""
        if not self._documents and not any(self._messages.values()):
            return True
        if time.monotonic() >= self._retry_at:
            try:
                self._commit()
                return True
            except DiskError as error:
                self._write_problem, self._retry_at = str(error), time.monotonic() + _RETRY_S
        for messages in self._messages.values():
            while len(messages) > _MOST_UNSAVED:
                messages.popleft()
                self.progress.dropped += 1
        return False

    def _commit(self) -> None:
        try:
            self.database.run(self._write)
        except NoRoomError:
            staged = [*self._documents.values(), *(m for each in self._messages.values() for _, m in each)]
            needed_bytes = sum(len(value) for value in staged if value) * 5 // 4  # pages are not filled
            self.database.run(lambda db: make_room(db, self.progress, needed_bytes))
            self.database.run(self._write)
        self._documents.clear()
        for messages in self._messages.values():
            messages.clear()
        self._write_problem = None
        with sorted_errors():
            self._mark.note(self.newest)
        self.committed = dict(self.newest)

    def _write(self, db: sqlite3.Connection) -> None:
        with transaction(db):
            for topic, messages in self._messages.items():
                db.executemany(f"INSERT OR REPLACE INTO {topic} VALUES (?, ?)", messages)
            for key, value in self._documents.items():
                if value is None:
                    db.execute("DELETE FROM documents WHERE key = ?", (key,))
                    continue
                packed = pack(value)
                db.execute(
                    "INSERT INTO documents VALUES (?, ?) "
                    "ON CONFLICT (key) DO UPDATE SET value = excluded.value",
                    (key, packed + bytes(-len(packed) % _PADDING_BYTES)),
                )

    def sync(self) -> bool:
        """Bring every commit so far onto the disk itself. Strokes need not wait for this."""
        try:
            with sorted_errors():
                flush(self.database.log_path)
                self._mark.flush()
        except DiskError as error:
            self._write_problem = str(error)
            return False
        return True

    def read(self, topic: str, after: int, last: int, count: int) -> list[tuple[int, bytes]]:
        def select(db: sqlite3.Connection) -> list[tuple[int, bytes]]:
            query = f"SELECT seq, payload FROM {topic} WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?"
            return [(seq, unpack(row)) for seq, row in db.execute(query, (after, last, count)).fetchall()]

        return self.database.run(select)

    def send_again(self, topic: str, first: int, last: int) -> tuple[int, int]:
        """Returns the part of the range that is still kept."""
        oldest, newest = self.database.run(partial(ends, topic=topic))
        first, last = max(first, oldest), min(last, newest)
        if first > last:
            kept = f"The outbox holds {oldest} to {newest}." if newest else "The outbox is empty."
            raise InputError(f"No {topic} message of this range is kept. {kept}")
        if len(self.progress.resends) >= _MOST_RESENDS:
            raise InputError(f"{_MOST_RESENDS} ranges are being sent again already. Wait for them.")
        cursor = Cursor(topic=topic, settled=first - 1, acked=first - 1, last=last)
        self.progress.resends = [*self.progress.resends, cursor]
        self._stage_progress()
        return first, last

    @property
    def is_delivered(self) -> bool:
        cursors = [*self.progress.cursors.values(), *self.progress.resends]
        return all(cursor.settled >= (cursor.last or self.newest[cursor.topic]) for cursor in cursors)

    def forget_oldest(self, prefix: str, keep: int) -> None:
        """Bounds the number of documents whose key starts with `prefix`."""
        query = "SELECT rowid FROM documents WHERE key GLOB ? ORDER BY rowid DESC LIMIT -1 OFFSET ?"
        with suppress(DiskError):
            self.database.run(
                lambda db: db.execute(f"DELETE FROM documents WHERE rowid IN ({query})", (f"{prefix}*", keep))
            )

    def upkeep(self) -> None:
        """Twice a second: delete what is due, and stage the publisher's progress."""
        now, progress = time.monotonic(), self.progress
        progress.running_s += now - self._upkeep_at
        self._upkeep_at = now
        progress.resends = [cursor for cursor in progress.resends if cursor.settled != cursor.last]
        with suppress(DiskError):  # the next commit reports it
            self.database.run(lambda db: self._space.trim(db, progress, self._settings.keep_hours * 3600))
        self._stage_progress()

    def _stage_progress(self) -> None:
        summary = self.progress.model_dump_json(exclude={"running_s"}) + str(self.progress.running_s // 60)
        if summary != self._saved_progress:
            self._saved_progress = summary
            self.put(KEY, self.progress.model_dump_json().encode())

    def health(self) -> OutboxHealth:
        spans, size_bytes = dict.fromkeys(QUEUED, (0, 0)), 0
        with suppress(DiskError):
            spans, size_bytes = self.database.run(
                lambda db: ({t: ends(db, t) for t in QUEUED}, used_bytes(db))
            )
        waiting = sum(self.progress.unacknowledged(t, *spans[t]) + len(self._messages[t]) for t in QUEUED)
        return OutboxHealth(
            waiting=waiting,
            dropped=self.progress.dropped,
            used_bytes=size_bytes,
            oldest_seq=spans[STROKE][0] or None,
            problem=self.problem,
        )

    @property
    def problem(self) -> str | None:
        if self._write_problem:
            return f"The state cannot be written ({self._write_problem}). Measuring goes on, in memory only."
        return (
            "The disk is full. The oldest messages make room for new ones."
            if self._space.disk_is_low
            else None
        )

    def close(self) -> None:
        """What is still staged is discarded, since after an error it may be half of a change."""
        with self._opened:
            self._documents.clear()
            for messages in self._messages.values():
                messages.clear()
            self.newest, self._saved_progress, self._retry_at = dict(self.committed), "", 0.0
            self._stage_progress()
            self.commit()
            self.sync()
            self._mark.note(self.newest, closed=True)
            self._space.keep_as_ballast(self.database.log_path)

    def _refill(self, damaged: Path, db: sqlite3.Connection) -> None:
        for topic, cursor in self.progress.cursors.items():
            salvage.copy_messages(damaged, db, topic, cursor.settled)
        self._saved_progress = ""
