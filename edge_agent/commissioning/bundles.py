"""Installs bundles in the state folder and takes them back. One rename of the record does either."""

import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from edge_agent.bundle.manifest import MANIFEST
from edge_agent.commissioning.archive import read_archive
from edge_agent.errors import InputError
from edge_agent.service.config import Config
from edge_agent.service.control import send
from edge_agent.service.setups import Setups, find_bundle, named_tools, open_bundle
from edge_agent.sources.base import source_class
from edge_agent.store.database import flush
from edge_agent.store.files import as_owner_of, is_in_use, make_folder, write_whole
from edge_agent.store.installed import FOLDER, Installed
from edge_agent.types import Signal

KEPT = 5  # bundles of the press and of each tool, the one in use included
_PATIENCE_S = 60.0
_LARGEST_BYTES = 2**30
Files = dict[str, bytes]


def read_folder(folder: Path) -> Files:
    open_bundle(folder)
    manifest = (folder / MANIFEST).read_bytes()
    names = (Path(name).name for name in json.loads(manifest)["files"])
    return {MANIFEST: manifest} | {name: (folder / name).read_bytes() for name in names}


def read_piped(stream: IO[bytes]) -> Files:
    """A tar archive of the bundle's folder, or of its content."""
    with tempfile.TemporaryDirectory() as scratch, read_archive(stream, "The input") as members:
        total_bytes = 0
        for member in members:
            if (total_bytes := total_bytes + member.size_bytes) > _LARGEST_BYTES:
                raise InputError(f"The input is refused: it is larger than {_LARGEST_BYTES >> 20} MB.")
            member.save(Path(scratch, member.path))
        manifests = list(Path(scratch).rglob(MANIFEST))
        if len(manifests) != 1:
            raise InputError(f"The input must hold one bundle, but holds {len(manifests)}.")
        try:
            return read_folder(manifests[0].parent)
        except InputError as error:
            raise InputError(str(error).replace(str(manifests[0].parent), "in the input")) from None


def install(config: Config, files: Files, tool: str | None) -> str:
    bundle_id, signal = json.loads(files[MANIFEST])["id"], _signal(config)
    make_folder(config.state_dir)
    with _changing(config.state_dir) as before:
        folder = config.state_dir / FOLDER / bundle_id
        make_folder(folder)
        for name, content in files.items():  # also mends a damaged copy, since an id names one content
            write_whole(folder / name, content)
        flush(folder.parent)
        history = before.history(tool)
        is_new = history[-1:] != (bundle_id,)
        after = before.with_history(tool, (*history, bundle_id)[-KEPT:]) if is_new else before
        outcome = _switch(config, signal, before, after, tool)
    return f"Bundle {bundle_id} {'is' if is_new else 'was already'} installed for {_whom(tool)}. {outcome}"


def roll_back(config: Config, tool: str | None) -> str:
    signal = _signal(config)
    make_folder(config.state_dir)
    with _changing(config.state_dir) as before:
        if not (history := before.history(tool)):
            raise InputError(f"No bundle is installed for {_whom(tool)}, so there is none to take back.")
        after = before.with_history(tool, history[:-1])
        outcome = _switch(config, signal, before, after, tool)
    origin = find_bundle(config, after, tool)
    now = "no bundle" if origin is None else f"bundle {origin.path.name if origin.installed else origin.path}"
    return f"Bundle {history[-1]} is taken back, which leaves {now} for {_whom(tool)}. {outcome}"


@contextmanager
def bundles_locked(state_dir: Path) -> Iterator[None]:
    """As the folder's owner, and as the only command that reads or changes its bundles."""
    with as_owner_of(state_dir):
        try:
            with FileLock(state_dir / "bundles.lock", timeout=_PATIENCE_S):
                yield
        except Timeout:
            raise InputError(f"Another install, backup or restore is busy with {state_dir}.") from None


@contextmanager
def _changing(state_dir: Path) -> Iterator[Installed]:
    with bundles_locked(state_dir):
        before = Installed.read(state_dir)
        try:
            yield before
        finally:
            kept = Installed.read(state_dir).ids
            for folder in (state_dir / FOLDER).glob("*/"):
                if folder.is_dir() and folder.name not in kept:
                    shutil.rmtree(folder)


def _switch(config: Config, signal: Signal, before: Installed, after: Installed, tool: str | None) -> str:
    def follows_the_press(name: str | None) -> bool:
        origin = find_bundle(config, after, name)
        return origin is None or origin.owner is None

    affected = [tool] if tool else [name for name in named_tools(config, after) if follows_the_press(name)]
    try:
        Setups(config, signal, after, affected).refuse_mismatch()
    except InputError as error:
        raise InputError(f"Nothing has changed. {error}") from error
    after.write(config.state_dir)
    deadline = time.monotonic() + _PATIENCE_S
    while is_in_use(config.state_dir):
        try:
            reply = send(config.state_dir, "reload")
        except InputError:  # it is starting or stopping
            if time.monotonic() > deadline:
                raise InputError("The change is saved, but the agent does not answer. Restart it.") from None
            time.sleep(0.2)
            continue
        if reply.ok:
            return reply.message
        before.write(config.state_dir)
        send(config.state_dir, "reload")  # ends the alarm, unless the fault lies elsewhere
        raise InputError(reply.message)
    return "No agent is running, so this applies from its next start."


def _signal(config: Config) -> Signal:
    return source_class(config.source.kind)(config.source).signal


def _whom(tool: str | None) -> str:
    return "the press" if tool is None else f"tool {tool}"
