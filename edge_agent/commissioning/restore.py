"""Puts a backup in the place of the state, which is kept beside it."""

import json
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO

from pydantic import ValidationError

from edge_agent.commissioning.archive import Member, read_archive
from edge_agent.commissioning.backup import (
    BACKUP_FORMAT,
    CONFIG,
    CONTENTS,
    Contents,
    file_checksum,
    read_progress,
)
from edge_agent.commissioning.bundles import bundles_locked
from edge_agent.errors import InputError
from edge_agent.messages.topics import QUEUED, STROKE
from edge_agent.messages.values import timestamp
from edge_agent.plain import check_format
from edge_agent.service.clock import EARLIEST_S
from edge_agent.service.config import Config
from edge_agent.store import database, salvage
from edge_agent.store.files import make_folder, sole_use
from edge_agent.store.installed import FOLDER, RECORD, Installed
from edge_agent.store.seq_mark import RESERVE, SeqMark
from edge_agent.store.space import ends

_WHAT = "The backup"
_PATHS = (
    "|".join(map(re.escape, (CONFIG, database.FILE_NAME, f"{FOLDER}/{RECORD}"))) + rf"|{FOLDER}/\w+/[^/]+"
)
_LARGEST_CONTENTS_BYTES = 16 * 2**20
_SEQ_A_SECOND = 1000  # forty times the fastest press
_CLOCK_SLACK_S = 600


def restore_backup(config: Config, stream: IO[bytes]) -> str:
    state_dir = config.state_dir
    make_folder(state_dir)
    refusal = f"An agent is running on the state in {state_dir}. Stop it first."
    with bundles_locked(state_dir), sole_use(state_dir, refusal):
        incoming = state_dir / "restoring"
        shutil.rmtree(incoming, ignore_errors=True)
        try:
            with read_archive(stream, _WHAT) as members:
                contents = _read_contents(members, config.press)
                _unpack(members, contents, incoming)
            Installed.read(incoming)
            seq = _move_seq_on(state_dir, _newest_seq(incoming / database.FILE_NAME))
            replaced = _swap(state_dir, incoming)
        finally:
            shutil.rmtree(incoming, ignore_errors=True)
    kept = f" The state before, with any unsent messages, is kept in {replaced}." if replaced else ""
    return (
        f"Press {contents.press} is restored as of {timestamp(contents.time_s)}. "
        f"Repeat any regrind or change of tool since then. seq goes on at {seq + 1}.{kept}"
    )


def _read_contents(members: Iterator[Member], press: str) -> Contents:
    first = next(members, None)
    if first is None or str(first.path) != CONTENTS or first.size_bytes > _LARGEST_CONTENTS_BYTES:
        raise InputError("This is no file that `edge-agent backup` wrote.")
    try:
        document = json.load(first.content)
        check_format(document, BACKUP_FORMAT, _WHAT)
        contents = Contents.model_validate(document)
    except (ValueError, ValidationError, RecursionError):
        raise InputError(f"{_WHAT} is damaged: {CONTENTS} cannot be read.") from None
    if contents.press != press:
        raise InputError(f"{_WHAT} is of press {contents.press}, and the config is of {press}.")
    if time.time() < max(EARLIEST_S, contents.time_s - _CLOCK_SLACK_S):
        raise InputError(
            "The clock is unset or earlier than the backup. Set it, since the new seq rests on it."
        )
    return contents


def _unpack(members: Iterator[Member], contents: Contents, folder: Path) -> None:
    missing = {*contents.sha256, database.FILE_NAME}
    for member in members:
        name = str(member.path)
        if name not in contents.sha256 or not re.fullmatch(_PATHS, name):
            raise InputError(f"{_WHAT} is refused: {name[:200]!r} has no place in it.")
        member.save(folder / name)
        if file_checksum(folder / name) != contents.sha256[name]:
            raise InputError(f"{_WHAT} is damaged: {name} does not match its checksum.")
        missing.discard(name)
    if missing:
        raise InputError(f"{_WHAT} is cut short: {min(missing)[:200]!r} is missing.")


def _newest_seq(path: Path) -> dict[str, int]:
    try:
        with database.sorted_errors(), closing(database.connect(path)) as db:
            database.prepare(db, path)
            cursors = read_progress(db).cursors
            return {topic: max(ends(db, topic)[1], cursors[topic].acked) for topic in QUEUED}
    except (database.DamagedError, database.DiskError, ValidationError) as error:
        raise InputError(f"{_WHAT}'s database cannot be used: {error}.") from error


def _move_seq_on(state_dir: Path, in_backup: dict[str, int]) -> int:
    """What a dead box or a stand-in published after the backup cannot be known. So seq jumps to a number
    that grows with the date faster than any press counts, and so is past every earlier restore's too."""
    floor = int((time.time() - EARLIEST_S) * _SEQ_A_SECOND)
    with closing(SeqMark(state_dir)) as mark:
        newest = {t: max(floor, in_backup[t] + RESERVE, mark.found.get(t, 0) + RESERVE) for t in QUEUED}
        mark.note(newest, closed=True)
    return newest[STROKE]


def _swap(state_dir: Path, incoming: Path) -> Path | None:
    """The database leaves first and comes last. An agent that starts in between raises `database_corrupt`."""
    for path in incoming.rglob("*"):
        database.flush(path)
    replaced = None
    if any(state_dir.glob(f"{database.FILE_NAME}*")) or (state_dir / FOLDER).exists():
        replaced = salvage.set_aside(state_dir / database.FILE_NAME, "replaced").parent
        if (state_dir / FOLDER).exists():
            (state_dir / FOLDER).rename(replaced / FOLDER)
        database.flush(replaced)
    for name in (FOLDER, database.FILE_NAME):
        if (incoming / name).exists():
            (incoming / name).rename(state_dir / name)
    database.flush(state_dir)
    return replaced
