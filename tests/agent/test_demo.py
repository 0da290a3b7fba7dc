import os
import re
import subprocess

import numpy as np
from rich.console import Console

from edge_agent.demo.view import View
from tests.agent.rig import EDGE_AGENT


def demo(tmp_path, *words):
    (scratch := tmp_path / "scratch").mkdir()
    where = {"cwd": scratch, "env": os.environ | {"TMPDIR": str(scratch)}}
    done = subprocess.run([*EDGE_AGENT, "demo", *words], capture_output=True, text=True, timeout=120, **where)
    complaints = [line for line in done.stderr.splitlines() if "XNNPACK" not in line]  # LiteRT's greeting
    assert (done.returncode, complaints) == (0, [])
    assert list(scratch.iterdir()) == []
    return done.stdout


def test_the_demo_shows_both_sensors_and_their_troubles(tmp_path):
    shown = demo(tmp_path, "--strokes", "2400", "--seconds", "20")  # a busy machine's photos lag
    assert "2,400 simulated strokes and" in shown
    assert "The photo is flagged (blurred)" in shown and "Alarm sensors_disagree" in shown
    assert re.search(r"force \d\.\d µm, camera \d+\.\d µm, fused \d\.\d µm", shown)


def test_the_demo_names_its_page_and_leaves_nothing_on_a_broker(tmp_path, mosquitto):
    shown = demo(
        tmp_path, "--process", "shear", "--strokes", "200", "--seconds", "15", "--broker", mosquitto.url
    )
    assert "200 simulated strokes and" in shown and "The agent's page: http://127.0.0.1:" in shown
    listen = ["mosquitto_sub", "-L", f"{mosquitto.url}/#", "--retained-only", "-W", "1"]
    assert subprocess.run(listen, capture_output=True).stdout == b""


def test_the_chart_draws_each_sensor_at_its_height_and_fits_a_small_terminal():
    view = View("title", np.full(100, 10.0))
    wear = dict.fromkeys(["stage", "remaining_strokes", "remaining_low", "remaining_high"])
    wear |= {"value": 100, "low": 95, "high": 105, "force": {"value": 50}, "camera": {"value": 150}}
    for number in range(1, 101):
        view.take("stroke", {"stroke": number, "wear": wear, "quality": []})
    view.take("part", {"stroke": 50, "quality": ["dark"]})
    console = Console(width=80, height=24, force_terminal=False)
    with console.capture() as captured:
        console.print(view)
    lines = captured.get().splitlines()
    rows = [next(n for n, line in enumerate(lines) if mark * 60 in line) for mark in "-c●f·"]
    assert rows == sorted(set(rows)) and len(lines) <= 24
    assert "─x─" in captured.get()
