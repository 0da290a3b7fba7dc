"""The database behind a lock, with the recovery from damage and from a full disk."""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from edge_agent.errors import InputError
from edge_agent.store import salvage
from edge_agent.store.database import (
    FILE_NAME,
    DamagedError,
    DiskError,
    NoRoomError,
    connect,
    prepare,
    sorted_errors,
)
from edge_agent.store.space import Space

T = TypeVar("T")
Job = Callable[[sqlite3.Connection], T]


class GuardedDatabase:
    def __init__(
        self, folder: Path, space: Space, refill: Callable[[Path, sqlite3.Connection], None]
    ) -> None:
        """`refill` fills a new database from the damaged one, whose documents have been copied already."""
        self.path = folder / FILE_NAME
        self.log_path = folder / f"{FILE_NAME}-wal"
        self.damage: str | None = None  # the latest, as a sentence
        self._space, self._refill = space, refill
        self._lock = threading.RLock()
        self._db: sqlite3.Connection | None = None

    def run(self, job: Job[T]) -> T:
        """From any thread. Raises DiskError where recovery did not help."""
        with self._lock:
            try:
                return self._run_once(job)
            except DamagedError as error:
                self._replace(error)
            except NoRoomError:
                claims = [self._space.claim_room] if self._space.release_ballast() else []
                for remedy in (self._space.fit_to_disk, *claims, self._space.fit_to_disk):
                    with suppress(DiskError, DamagedError):
                        self._run_once(remedy)
            try:
                return self._run_once(job)
            except DamagedError as error:
                raise DiskError(str(error)) from error

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None

    def _run_once(self, job: Job[T]) -> T:
        with sorted_errors():
            if self._db is None:
                self._db = connect(self.path)
                try:
                    with sorted_errors():
                        prepare(self._db, self.path)
                except (DiskError, InputError):
                    self.close()
                    raise
            return job(self._db)

    def _replace(self, error: DamagedError) -> None:
        with sorted_errors():
            damaged = salvage.set_aside(self.path)
        self.close()
        self.damage = (
            f"The database was damaged ({error}). It is kept as {damaged.parent.name}/{damaged.name} in the "
            "state folder, and what could be read of it was taken over. Check the tools' wear."
        )
        with suppress(DamagedError):
            self._run_once(lambda db: salvage.copy_documents(damaged, db))
            self._run_once(lambda db: self._refill(damaged, db))
