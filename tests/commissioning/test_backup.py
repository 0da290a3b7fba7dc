import io
import json
import os
import shutil
import subprocess
import tarfile
import tempfile
import time
from pathlib import Path

import pytest

from edge_agent.errors import InputError
from tests.agent.rig import BUNDLE, EDGE_AGENT, Rig, simulated, write_config
from tests.commissioning.kit import SIMULATOR, cli, tar_of
from tests.mosquitto import wait_until

OTHER_USER = 54321


def files_of(backup):
    with tarfile.open(fileobj=io.BytesIO(backup)) as archive:
        return {entry.name: archive.extractfile(entry).read() for entry in archive}


def with_contents(files, **changes):
    return files | {"backup.json": json.dumps(json.loads(files["backup.json"]) | changes).encode()}


def test_a_backup_of_a_busy_agent_holds_one_moment(tmp_path, bundles):
    with Rig(tmp_path / "old", new_tool=True) as rig:
        cli(rig.config, "bundle", "install", bundles[0].path)
        rig.strike(30)
        for stroke in simulated()[1][30:200]:
            rig.hand(stroke)
        cli(rig.config, "backup", tmp_path / "p7.tar.gz")
        with pytest.raises(InputError, match="Stop it first"):
            cli(rig.config, "restore", tmp_path / "p7.tar.gz")
        with pytest.raises(FileExistsError):
            cli(rig.config, "backup", tmp_path / "p7.tar.gz")
    new = Rig(tmp_path / "new")
    said = cli(new.config, "restore", tmp_path / "p7.tar.gz").stdout
    with new:
        state, waiting = new.state, new.health.outbox.waiting
        kept = new.do("resend", first=1, last=2**53).message
        assert f"messages 1 to {state.stroke} again" in kept and f"at {state.seq + 1}." in said
        assert state.stroke >= 30 and state.model == bundles[0].id and state.wear.value is not None
        assert waiting < state.stroke + 20  # the jump in seq is no backlog


def test_no_published_seq_ever_names_another_stroke(tmp_path, mosquitto, mes):
    def run(box, strokes):
        with Rig(tmp_path / box, {"url": mosquitto.url, "overlap_s": 0}) as rig:
            seq = rig.strike(strokes).seq
            wait_until(lambda: mes.latest("stroke").get("seq") == seq)
        return rig.config

    config = run("first", 10)
    backup = cli(config, "backup", "-").stdout_bytes
    run("first", 150)
    for box in ("first", "spare", "another spare"):
        said = cli(Rig(tmp_path / box).config, "restore", "-", stdin=backup).stdout
        assert ("replaced-1" in said) == (box == "first")
        run(box, 5)
        assert mes.latest("stroke")["stroke"] == 15
    for topic in ("stroke", "event"):
        numbers = [message["seq"] for message in mes.unique(topic)]
        assert numbers == sorted(set(numbers))
    assert [event["kind"] for event in mes.unique("event")].count("seq_skipped") == 3
    shutil.copytree(tmp_path / "first/state/replaced-1", tmp_path / "kept/state")
    with Rig(tmp_path / "kept") as rig:
        assert rig.state.stroke == 160


def test_a_bad_backup_changes_nothing(tmp_path):
    with Rig(tmp_path) as rig:
        rig.strike(3)
    backup = cli(rig.config, "backup", "-").stdout_bytes
    files, outside = files_of(backup), str(tmp_path / "escaped")
    before = {name: (tmp_path / "state" / name).read_bytes() for name in ("agent.db", "seq")}
    for content, cause in [
        (b"", "no tar"),
        (backup[: len(backup) // 2], "cut short"),
        (tar_of({"agent.db": b""}), "no file that"),
        (tar_of(files | {"backup.json": b"{"}), "cannot be read"),
        (tar_of(files | {"agent.db": files["agent.db"][:-1] + b"?"}), "checksum"),
        (tar_of({"backup.json": files["backup.json"]}), "is missing"),
        (tar_of(with_contents(files, format=2)), "Upgrade"),
        (tar_of(with_contents(files, press="p8")), "of press p8"),
        (tar_of(with_contents(files, time_s=time.time() + 86_400)), "clock"),
        (tar_of(files | {"../../escaped": b""}), "not safe"),
        (tar_of(files | {outside: b""}), "not safe"),
        (tar_of(files | {"seq": b""}), "no place"),
        (tar_of(files, links=[("bundles", str(tmp_path))]), "a link"),
    ]:
        with pytest.raises(InputError, match=cause):
            cli(rig.config, "restore", "-", stdin=content)
    assert before == {name: (tmp_path / "state" / name).read_bytes() for name in before}
    assert not any(tmp_path.glob("state/re[ps]*")) and not Path(outside).exists()


def test_a_failed_backup_leaves_no_file(tmp_path):
    with pytest.raises(InputError, match="nothing to back up"):
        cli(write_config(tmp_path, SIMULATOR), "backup", tmp_path / "p7.tar.gz")
    assert not (tmp_path / "p7.tar.gz").exists()


def test_a_backup_streams_from_one_box_to_another(tmp_path):
    with Rig(tmp_path / "old") as rig:
        rig.strike(3)
        old, new = (write_config(tmp_path / box, SIMULATOR) for box in ("old", "new"))
        with subprocess.Popen([*EDGE_AGENT, "backup", "-", "-c", old], stdout=subprocess.PIPE) as backup:
            restore = subprocess.run([*EDGE_AGENT, "restore", "-", "-c", new], stdin=backup.stdout)
    assert (backup.returncode, restore.returncode) == (0, 0)
    with Rig(tmp_path / "new") as rig:
        assert rig.state.stroke == 3


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can act for another user.")
def test_root_leaves_only_files_of_the_agents_user():
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        with Rig(folder) as rig:
            rig.strike(1)
        for path in (folder / "state", *folder.glob("state/**/*")):
            os.chown(path, OTHER_USER, OTHER_USER)
        cli(rig.config, "bundle", "install", BUNDLE)
        cli(rig.config, "backup", folder / "p7.tar.gz")
        cli(rig.config, "restore", folder / "p7.tar.gz")
        assert {path.stat().st_uid for path in (folder / "state").rglob("*")} == {OTHER_USER}
