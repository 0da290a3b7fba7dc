import os
import subprocess

import pytest

from tests.agent.rig import EDGE_AGENT


def edge_agent(*words, **options):
    return subprocess.run([*EDGE_AGENT, *words], capture_output=True, text=True, timeout=120, **options)


@pytest.mark.parametrize(("process", "own_broker"), [("fine", False), ("shear", True)])
def test_the_demo_shows_wear_and_leaves_nothing(tmp_path, mosquitto, process, own_broker):
    (scratch := tmp_path / "scratch").mkdir()
    words = ["--process", process, "--strokes", "150", "--seconds", "15"]
    words += ["--broker", mosquitto.url] if own_broker else []
    done = edge_agent("demo", *words, cwd=scratch, env=os.environ | {"TMPDIR": str(scratch)})
    assert (done.returncode, done.stderr) == (0, "")
    assert "150 simulated strokes came through the broker. The estimate was" in done.stdout
    assert list(scratch.iterdir()) == []
    listen = ["mosquitto_sub", "-L", f"{mosquitto.url}/#", "--retained-only", "-W", "1"]
    assert not own_broker or subprocess.run(listen, capture_output=True).stdout == b""
