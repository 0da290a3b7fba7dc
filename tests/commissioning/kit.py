"""What the commissioning tests share."""

import io
import json
import logging
import shutil
import subprocess
import tarfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from typer.testing import CliRunner

from edge_agent.bundle.manifest import bundle_id
from edge_agent.cli import app
from tests.agent.rig import BUNDLE, EDGE_AGENT

ROOT = Path(__file__).parents[2]
SIMULATOR = {"kind": "simulator", "speed": 50.0}


class Bundle(NamedTuple):
    path: Path
    id: str


def copy_bundle(folder, change=lambda manifest: None):
    shutil.copytree(BUNDLE, folder)
    manifest = json.loads((folder / "manifest.json").read_text()) | {"made_by": folder.name}
    change(manifest)
    manifest["id"] = bundle_id(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return Bundle(folder, manifest["id"])


def cli(config, *words, stdin=None):
    """In this process, which spares the imports. A refusal is raised."""
    try:
        return CliRunner().invoke(
            app, [*map(str, words), "--config", str(config)], input=stdin, catch_exceptions=False
        )
    finally:
        logging.disable(logging.NOTSET)


def check(config):
    """The exit code, and each subject's lines as one text."""
    done, lines, subject = cli(config, "check", "--seconds", 4), {}, None
    for line in done.stdout.splitlines()[:-1]:
        subject = subject if line.startswith(" ") else line.split()[1]
        lines[subject] = f"{lines.get(subject, '')} {line}".strip()
    assert all("Fix: " in text for text in lines.values() if text.startswith(("FAIL", "warn")))
    return done.exit_code, lines


@contextmanager
def process(config, **options):
    with subprocess.Popen([*EDGE_AGENT, "run", "--config", config], **options) as agent:
        try:
            yield agent
        finally:
            agent.kill()


def tar_of(files, links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
        for name, target in links:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = tarfile.SYMTYPE, target
            archive.addfile(entry)
    return buffer.getvalue()
