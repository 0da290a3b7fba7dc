"""The tutorial's commands, taken from the page and run in a shell as a user would."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from edge_agent.simulator import Life, PressSettings
from tests.training.commands import replay, trainer

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def shell(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    log = folder / "log.txt"
    with log.open("w") as out:
        options = {"cwd": folder, "env": os.environ | {"PATH": path}, "stdout": out, "stderr": out}
        running = subprocess.Popen(
            ["bash", "-euo", "pipefail", "-c", script], start_new_session=True, **options
        )
    try:
        assert running.wait(300) == 0, log.read_text()
    finally:
        with suppress(ProcessLookupError):  # a failed step leaves its agent running
            os.killpg(running.pid, signal.SIGKILL)
    return log.read_text()


def test_the_tutorial_ends_with_a_wear_value(tmp_path):
    install, *steps = re.findall(r"```sh\n(.*?)```", TUTORIAL.read_text(), re.S)
    assert "pip install" in install
    printed = shell("".join(steps), tmp_path)
    assert printed.count("Watching punch.") >= 3 and "left out" not in printed

    state = json.loads((tmp_path / "status.json").read_text())["state"]
    wear, truth_um = state["wear"], Life(PressSettings(life_strokes=600), 4).truth.radius_um[:, 0]
    assert (wear["quantity"], wear["unit"], wear["limit"]) == ("edge_radius", "um", 200)
    assert abs(wear["value"] - truth_um[state["stroke"] - 1]) < 30 and wear["remaining_strokes"] > 0

    # The wear follows a whole life, and `replay` and `inspect` open a recorded one as it is.
    (life,) = (tmp_path / "data" / "p2").glob("life-*")
    messages = replay(life, "--model", tmp_path / "bundle", "--new-tool")
    truth_um = Life(PressSettings(life_strokes=600), 2).truth.radius_um[:, 0]
    assert [each["stroke"] for each in messages] == list(range(1, len(truth_um) + 1))
    assert all(abs(messages[i]["wear"]["value"] - truth_um[i]) < 40 for i in range(0, len(truth_um), 50))
    assert "punch" in trainer("inspect", life, "--plot", tmp_path / "life.png")
