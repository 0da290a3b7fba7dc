"""The SQLite file: its tables, and telling a damaged file from a full disk."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.messages.topics import QUEUED

FORMAT_VERSION = 1
FILE_NAME = "agent.db"
PAGE_BYTES = 512  # a commit writes whole pages, so small ones keep a stroke cheap
LOG_BYTES = 2 * 2**20  # the write-ahead log is folded into the file at this size
_FULL_CHECK_BYTES = 32 * 2**20  # a larger outbox would delay the start, so it is checked as it is read
_NO_ROOM = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE}
_DAMAGE = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT}


class DamagedError(Exception):
    """The file's content is wrong."""


class DiskError(Exception):
    """The file cannot be written or read now."""


class NoRoomError(DiskError):
    """The disk, or this user's share of it, is full."""


@contextmanager
def sorted_errors() -> Iterator[None]:
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)  # none for text that is not UTF-8
        kind = NoRoomError if code in _NO_ROOM else DamagedError if code & 0xFF in _DAMAGE else DiskError
        raise kind(str(error)) from error
    except (zlib.error, UnicodeDecodeError) as error:
        raise DamagedError(str(error)) from error
    except OSError as error:
        raise DiskError(error.strerror) from error


def connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=0.2, isolation_level=None, check_same_thread=False)


def check_version(db: sqlite3.Connection, path: Path, schema: str = "main") -> int:
    version: int = db.execute(f"PRAGMA {schema}.user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}, which needs a newer presswear.")
    return version


def prepare(db: sqlite3.Connection, path: Path) -> None:
    """Check the file, and create its tables if it is new."""
    version = check_version(db, path)
    if version == 0:
        db.executescript(f"PRAGMA page_size = {PAGE_BYTES}; PRAGMA auto_vacuum = INCREMENTAL")
    db.executescript(
        # NORMAL leaves a commit in the page cache, where a kill cannot reach it. `Store.sync` does the rest.
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF;"
        f"PRAGMA wal_autocheckpoint = {LOG_BYTES // PAGE_BYTES}; PRAGMA journal_size_limit = {2 * LOG_BYTES}"
    )
    tables = (f"CREATE TABLE IF NOT EXISTS {t} (seq INTEGER PRIMARY KEY, payload BLOB);" for t in QUEUED)
    db.executescript(
        "BEGIN; CREATE TABLE IF NOT EXISTS documents (key TEXT PRIMARY KEY, value BLOB);"
        f"{''.join(tables)} {'' if version else f'PRAGMA user_version = {FORMAT_VERSION};'} COMMIT"
    )
    scope = "" if path.stat().st_size < _FULL_CHECK_BYTES else "(documents)"
    if (finding := db.execute(f"PRAGMA integrity_check{scope}").fetchone()[0]) != "ok":
        raise DamagedError(" ".join(finding.split())[:200])
    flush(path.parent)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def flush(path: Path) -> None:
    """Never for the database file itself: closing it would drop SQLite's locks."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
