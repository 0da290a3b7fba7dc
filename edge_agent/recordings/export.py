"""Copies recordings while the agent may be writing, relabelling and thinning them."""

import io
import tarfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, TypeAlias

from edge_agent.errors import InputError
from edge_agent.recordings import layout
from edge_agent.recordings.layout import MARKER
from edge_agent.store.database import flush
from edge_agent.store.files import as_owner_of, write_whole

_MOST_PASSES = 5  # a fast press can write as quickly as a slow link copies

Files: TypeAlias = Iterable[tuple[str, bytes]]


def recordings_of(state_dir: Path) -> Path:
    folder = state_dir / layout.FOLDER
    if not (folder / MARKER).exists():
        raise InputError(f"There are no recordings in {state_dir}.")
    return folder


def snapshot(state_dir: Path) -> Iterator[tuple[str, bytes]]:
    """Paths and contents. The marker comes last, so that half a copy is not taken for recordings."""
    folder = recordings_of(state_dir)
    with as_owner_of(state_dir):
        layout.read_marker(folder)
        marker = (folder / MARKER).read_bytes()
        lives = layout.life_folders(folder)
    for life in lives:
        yield from _life_files(state_dir, life)
    yield MARKER, marker


def _life_files(state_dir: Path, life: Path) -> Iterator[tuple[str, bytes]]:
    """A further pass finds what was renamed or written meanwhile, which is what fills a thinned place."""
    copied: set[int] = set()
    for turn in range(_MOST_PASSES):
        missed = False
        with as_owner_of(state_dir):
            pieces = layout.pieces_in(life)
        for piece in (each for each in pieces if each.serial not in copied):
            try:
                with as_owner_of(state_dir):
                    files = [(f"{life.name}/{name}", (life / name).read_bytes()) for name in piece.names]
            except FileNotFoundError:
                missed = True
                continue
            copied.add(piece.serial)
            yield from files
        if turn and not missed:
            return


def write_folder(files: Files, out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is not empty. Export to a new or empty folder.")
    for name, content in files:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        if name == MARKER:
            for written in out.rglob("*"):
                flush(written)
            write_whole(out / name, content)
        else:
            (out / name).write_bytes(content)


def write_tar(files: Files, out: IO[bytes]) -> None:
    with tarfile.open(fileobj=out, mode="w|") as archive:
        for name, content in files:
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(content), int(time.time())
            archive.addfile(member, io.BytesIO(content))
