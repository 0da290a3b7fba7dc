"""From a block's arrival to the subscriber, and what the agent holds and writes meanwhile.

A fake DATAQ in another process plays a simulated press at 1,000 strokes a minute. A video of rendered parts
stands in for the camera, and every second stroke's frame is judged. Recorder and page are on, as by default.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from benchmarks import presses, stroke
from benchmarks.process import cpu_s, resident_mb, written_bytes
from benchmarks.table import Row
from edge_agent.simulator.parts import render_part
from tests.agent.rig import BUNDLE, write_config
from tests.mosquitto import DOCUMENTED_SETTINGS, Mosquitto, Subscriber, wait_until
from tests.sources.bench import Fake, Tape, steady_press

STROKES_A_MINUTE, FRAMES_A_SECOND = 1000, 40
_WARM_UP_STROKES = 150


def _write_video(path, seconds, radii_um):
    """Its parts wear as the press's tool does, or the two sensors would disagree."""
    shape = render_part(0.0, 0).shape[1::-1]
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), FRAMES_A_SECOND, shape)
    for number in range(int(seconds * FRAMES_A_SECOND)):
        row = number * STROKES_A_MINUTE // (60 * FRAMES_A_SECOND)
        video.write(render_part(float(radii_um[row]), number))
    video.release()


def measure(bundle, seconds, **keys):

    heard = {}

    def on_stroke(_client, _data, message):
        heard[len(heard)] = time.time(), message.payload

    with tempfile.TemporaryDirectory(dir=presses.scratch()) as scratch:
        folder = Path(scratch)
        tape = Tape(folder / "tape.npy", steady_press(strokes_per_minute=STROKES_A_MINUTE))
        _write_video(video := folder / "parts.avi", seconds + 30, tape.life.truth.radius_um[:, 0])
        keys["camera"] = {"kind": "opencv", "file": str(video), "simulated": True, "every": 2}
        with (
            Fake("dataq", folder, tape) as fake,
            Mosquitto(folder / "broker", DOCUMENTED_SETTINGS) as broker,
            Subscriber(broker.port) as mes,
        ):
            mes.client.message_callback_add("presswear/v1/p7/stroke", on_stroke)
            model = str(bundle)
            config = write_config(
                folder, fake.table(), {"url": broker.url}, model=model, new_tool=True, **keys
            )
            command = [
                sys.executable,
                "-m",
                "benchmarks.timed_agent",
                folder / "times",
                BUNDLE,
                "run",
                "-c",
                config,
            ]
            with subprocess.Popen(command, stderr=subprocess.DEVNULL) as agent:
                try:
                    wait_until(lambda: len(heard) >= _WARM_UP_STROKES, 60, "the first strokes")
                    first, before = len(heard), written_bytes(agent)
                    photos, before_s = len(mes.messages("part")), cpu_s(agent)
                    time.sleep(seconds)
                    last, written = len(heard), written_bytes(agent) - before
                    resident, spent_s = resident_mb(agent), cpu_s(agent) - before_s
                    photos = [each["value"] is not None for each in mes.messages("part")[photos:]]
                finally:
                    agent.terminate()
        times = np.array(json.loads((folder / "times").read_text()))
    strokes = [(heard[n][0], json.loads(heard[n][1])) for n in range(first, last)]
    assert all(message["wear"]["value"] is not None for _, message in strokes)
    own = times[[message["seq"] - 1 for _, message in strokes]]
    return {
        "strokes": len(strokes),
        "photos_with_value": sum(photos),
        "delay_ms": np.quantile(1e3 * ([at_s for at_s, _ in strokes] - own[:, 0]), [0.5, 0.99]).tolist(),
        "buffered_ms": 1e3 * float(np.median(own[:, 1])),
        "detector_ms": 1e3 * float(np.median(own[:, 2])),
        "resident_mb": resident,
        "core_share": spent_s / seconds,
        "gb_a_day": written / len(strokes) * STROKES_A_MINUTE * 60 * 24 / 1e9,
    }


def rows(seconds=60):
    baseline_ms = stroke.times_ms(presses.FAST)[1]
    found = measure(presses.bundle(presses.FAST), seconds)
    (median_ms, worst_ms), baseline = found["delay_ms"], f"{baseline_ms:.1f} ms a stroke"
    load = f"{found['strokes']:,} strokes and {found['photos_with_value']} photos"
    yield Row(
        f"Closing block to subscriber, {load}: median",
        f"{median_ms:.1f} ms",
        baseline,
        baseline_ms / median_ms,
    )
    yield Row("The same, 99th percentile", f"{worst_ms:.1f} ms", baseline, baseline_ms / worst_ms)
    yield Row("Before that: the device's buffer and the agent's hold", f"{found['buffered_ms']:.0f} ms")
    yield Row("Before that: the detector's wait after the load", f"{found['detector_ms']:.0f} ms")
    yield Row("Meanwhile: resident memory", f"{found['resident_mb']:.0f} MB")
    yield Row("Meanwhile: share of one core", f"{100 * found['core_share']:.0f} %")
    unrecorded = measure(presses.bundle(presses.FAST), seconds, recordings={"enabled": False})
    yield Row("Written a day at that pace, without recordings", f"{unrecorded['gb_a_day']:.1f} GB")
