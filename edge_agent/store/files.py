"""The state folder as commands use it from outside the agent: its lock, its owner, and safe writes."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from edge_agent.errors import InputError
from edge_agent.store.database import flush

_LOCK = "agent.lock"
_GLANCE_S = 0.3  # outlasts another process's `is_in_use`


@contextmanager
def sole_use(folder: Path, refusal: str) -> Iterator[None]:
    lock = FileLock(folder / _LOCK, timeout=_GLANCE_S, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(refusal) from None
    try:
        yield
    finally:
        lock.release()


def is_in_use(folder: Path) -> bool:
    """Whether an agent has the folder, even one that does not answer yet. It creates nothing."""
    try:
        with (folder / _LOCK).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except BlockingIOError:
        return True
    return False


def make_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def as_owner_of(folder: Path) -> AbstractContextManager[None]:
    """Root must leave no file that the agent's user cannot open, nor follow that user's links as root."""
    owner = folder.stat()
    return as_user(owner.st_uid, owner.st_gid)


@contextmanager
def as_user(uid: int, gid: int) -> Iterator[None]:
    """Anyone but root stays who they are."""
    user, group = os.geteuid(), os.getegid()
    if user != 0:
        yield
        return
    os.setegid(gid)
    os.seteuid(uid)
    try:
        yield
    finally:
        os.seteuid(user)
        os.setegid(group)


def write_whole(path: Path, content: bytes) -> None:
    """After a power cut, the file has its old content or the new."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    flush(partial)
    partial.replace(path)
    flush(path.parent)


def numbered_folder(parent: Path, name: str) -> Path:
    folder = next(each for n in count(1) if not (each := parent / f"{name}-{n}").exists())
    folder.mkdir()
    return folder
