"""A backup: a tar.gz of its contents list, the config, the database and the installed bundles."""

import hashlib
import shutil
import sqlite3
import tarfile
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import IO

from pydantic import BaseModel, Field

from edge_agent.commissioning.bundles import bundles_locked
from edge_agent.errors import InputError
from edge_agent.messages.topics import QUEUED, Level
from edge_agent.release import MADE_BY
from edge_agent.service.config import Config
from edge_agent.store import database, progress
from edge_agent.store.installed import FOLDER
from edge_agent.store.packing import unpack

BACKUP_FORMAT = 1
CONTENTS = "backup.json"
CONFIG = "agent.toml"
_WAIT_MS = 10_000  # for an agent that is just opening or closing the database


class Contents(BaseModel):
    format: int = BACKUP_FORMAT
    made_by: str
    press: Level
    time_s: float = Field(ge=0, le=2**35)
    sha256: dict[str, str]  # of every other file, by its path


def write_backup(config: Config, config_file: Path, out: IO[bytes]) -> None:
    state_dir = config.state_dir
    with tempfile.TemporaryDirectory(prefix="presswear-backup-") as scratch_name:
        scratch = Path(scratch_name)
        shutil.copyfile(config_file, scratch / CONFIG)
        if not (state_dir / database.FILE_NAME).exists():
            raise InputError(f"There is nothing to back up: no agent has run on {state_dir}.")
        shutil.chown(scratch, state_dir.stat().st_uid)
        with bundles_locked(state_dir):
            _snapshot(state_dir / database.FILE_NAME, scratch / database.FILE_NAME)
            if (state_dir / FOLDER).exists():
                shutil.copytree(state_dir / FOLDER, scratch / FOLDER, ignore=shutil.ignore_patterns(".*"))
        names = sorted(path.relative_to(scratch).as_posix() for path in scratch.rglob("*") if path.is_file())
        contents = Contents(
            made_by=MADE_BY,
            press=config.press,
            time_s=time.time(),
            sha256={name: file_checksum(scratch / name) for name in names},
        )
        (scratch / CONTENTS).write_text(contents.model_dump_json(indent=2), encoding="utf-8")
        with tarfile.open(fileobj=out, mode="w|gz") as archive:
            for name in (CONTENTS, *names):
                archive.add(scratch / name, name)


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_progress(db: sqlite3.Connection, schema: str = "main") -> progress.Progress:
    row = db.execute(f"SELECT value FROM {schema}.documents WHERE key = ?", (progress.KEY,)).fetchone()
    return progress.Progress.model_validate_json(unpack(row[0])) if row else progress.Progress()


def _snapshot(live: Path, copy: Path) -> None:
    """One transaction sees one moment, and holds up no writer. Delivered messages are left out."""
    try:
        with (
            database.sorted_errors(),
            closing(sqlite3.connect(copy.as_uri(), uri=True, isolation_level=None)) as db,
        ):
            database.prepare(db, copy)
            db.execute(f"PRAGMA busy_timeout = {_WAIT_MS}")
            db.execute("PRAGMA journal_mode = OFF")
            db.execute("ATTACH ? AS live", (f"{live.absolute().as_uri()}?mode=ro",))
            database.check_version(db, live, "live")
            db.execute("BEGIN")
            db.execute("INSERT INTO main.documents SELECT * FROM live.documents ORDER BY rowid")
            cursors = read_progress(db, "live").cursors
            for topic in QUEUED:
                query = f"INSERT INTO main.{topic} SELECT * FROM live.{topic} WHERE seq > ?"
                db.execute(query, (cursors[topic].settled,))
            db.execute("COMMIT")
    except (database.DamagedError, database.DiskError) as error:
        raise InputError(f"{live} cannot be copied to {copy.parent.parent}: {error}.") from error
