"""`edge-agent replay` on a continuous recording at 10 kHz, from the command's start to its end."""

import json
import subprocess
import time

import numpy as np

from benchmarks import presses, stroke
from benchmarks.table import Row
from edge_agent.simulator import Life
from tests.agent.rig import EDGE_AGENT


def _record(press, minutes):
    count = round(minutes * press.strokes_per_minute)
    life = Life(
        press.model_copy(update={"run_strokes": count, "life_strokes": max(3000, count)}), presses.SEED
    )
    path = presses.scratch() / "recording.npy"
    np.save(path, np.concatenate([block.samples for block in life.blocks()]).astype(np.float32))
    path.with_suffix(".json").write_text('{"format_version": 1, "sample_rate_hz": 10000, "simulated": true}')
    return path, count, life.stream_samples / press.rate_hz


def rows():
    for press in (presses.SLOW, presses.USUAL, presses.FAST):
        baseline_ms = stroke.times_ms(press)[1]
        for minutes in (2, 20):
            path, count, recorded_s = _record(press, minutes)
            command = [*EDGE_AGENT, "replay", path, "--model", presses.bundle(press), "--new-tool"]
            began = time.perf_counter()
            lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
            took_s = time.perf_counter() - began
            assert len(lines) == count and json.loads(lines[-1])["wear"]["value"] is not None
            baseline_s = count * baseline_ms / 1e3
            yield Row(
                f"Replay of {minutes} minutes at {press.strokes_per_minute:,.0f} strokes a minute",
                f"{recorded_s / took_s:,.0f} x real time",
                f"{recorded_s / baseline_s:.1f} x, from its time a stroke",
                baseline_s / took_s,
            )
