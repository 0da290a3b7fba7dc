"""Setting a damaged database aside, and copying what can still be read from it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from edge_agent.store.database import DamagedError, DiskError, sorted_errors, transaction
from edge_agent.store.files import numbered_folder
from edge_agent.store.packing import unpack

_ROWS_A_COMMIT = 1000


def set_aside(path: Path, name: str = "corrupt") -> Path:
    """Call this before closing the file, since SQLite would delete its log. Returns the new path."""
    folder = numbered_folder(path.parent, name)
    for suffix in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            path.with_name(path.name + suffix).rename(folder / (path.name + suffix))
    return folder / path.name


def copy_documents(damaged: Path, db: sqlite3.Connection) -> None:
    _insert(db, "documents VALUES (?, ?)", _readable_rows(damaged, "documents", "key, value", 0))


def copy_messages(damaged: Path, db: sqlite3.Connection, topic: str, after: int) -> None:
    _insert(db, f"{topic} VALUES (?, ?)", _readable_rows(damaged, topic, "seq, payload", after))


def _insert(db: sqlite3.Connection, target: str, rows: Iterator[tuple[Any, bytes]]) -> None:
    with suppress(DiskError), sorted_errors():  # what finds no room is still in the damaged file
        while batch := [row for _, row in zip(range(_ROWS_A_COMMIT), rows, strict=False)]:
            with transaction(db):
                db.executemany(f"INSERT OR IGNORE INTO {target}", batch)


def _readable_rows(path: Path, table: str, columns: str, after: int) -> Iterator[tuple[Any, bytes]]:
    """Steps over a damaged page in growing leaps, and gives up when they pass any real table's size."""
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as source:
        leap = 1
        while leap < 2**32:
            try:
                with sorted_errors():
                    source.execute("PRAGMA writable_schema = ON")  # lets SQLite read a file that is cut short
                    query = f"SELECT rowid, {columns} FROM {table} WHERE rowid > ? ORDER BY rowid"
                    for rowid, key, value in source.execute(query, (after,)):
                        if rowid > after:
                            after, leap = rowid, 1
                            with suppress(DamagedError), sorted_errors():
                                unpack(value)
                                yield key, value
                return
            except (DamagedError, DiskError):
                after, leap = after + leap, leap * 2
