"""From a process's start to its first stroke message, the memory that it then holds, and `--help`."""

import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks import presses
from benchmarks.process import resident_mb
from benchmarks.table import Row
from tests.agent.rig import EDGE_AGENT, write_config
from tests.mosquitto import DOCUMENTED_SETTINGS, Mosquitto, Subscriber, wait_until
from tests.sources.shop import TRAINER

_TRIES = 3
_BASELINE = """
import sys, numpy as np
from benchmarks.papers_stack import Monitor, load
monitor = Monitor(load(sys.argv[1]))
if sys.argv[3] == "True":
    import keras
    network = keras.models.load_model(sys.argv[4])
print(monitor.message(np.load(sys.argv[2], mmap_mode="r")[0]), flush=True)
if sys.argv[3] == "True":
    network.predict_on_batch(np.zeros((1, 224, 224, 3), np.float32))
print(flush=True)
input()
"""
_SAVE_MOBILENET = (
    "import keras, sys; keras.applications.MobileNet(weights=None, classes=16).save(sys.argv[1])"
)


def _ours(recording, camera):
    heard = threading.Event()
    with (
        tempfile.TemporaryDirectory(dir=presses.scratch()) as name,
        Mosquitto(Path(name) / "broker", DOCUMENTED_SETTINGS) as broker,
        Subscriber(broker.port) as mes,
    ):
        mes.client.message_callback_add("presswear/v1/p7/stroke", lambda *_: heard.set())
        keys = {"model": str(presses.bundle(presses.USUAL)), "new_tool": True}
        keys |= {"camera": {"kind": "simulator", "process": "shear"}} if camera else {}
        source = {"kind": "file", "path": str(recording), "speed": 1.0}
        config = write_config(Path(name), source, {"url": broker.url}, **keys)
        began = time.perf_counter()
        with subprocess.Popen([*EDGE_AGENT, "run", "-c", config], stderr=subprocess.DEVNULL) as agent:
            try:
                assert heard.wait(60)
                took_s = time.perf_counter() - began
                wait_until(lambda: mes.latest("health").get("uptime_s") is not None)
                wait_until(lambda: not camera or mes.latest("part").get("value"), what="a photo's value")
                time.sleep(1)
                return took_s, resident_mb(agent)
            finally:
                agent.terminate()


def _baseline(recording, camera):
    model, network = presses.scratch() / "baseline.npz", presses.scratch() / "mobilenet.keras"
    command = [sys.executable, "-c", _BASELINE, model, recording, str(camera), network]
    began = time.perf_counter()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **pipes) as process:
        assert process.stdout.readline().startswith(b"{")
        took_s = time.perf_counter() - began
        process.stdout.readline()
        return took_s, resident_mb(process)


def _help_s(command):
    began = time.perf_counter()
    subprocess.run([*command, "--help"], check=True, capture_output=True)
    return time.perf_counter() - began


def rows():
    from benchmarks import papers_stack

    recording = presses.scratch() / "rows.npy"
    np.save(recording, [each.samples[0] for each in presses.strokes(presses.USUAL, 200)[1]])
    sidecar = '{"format_version": 1, "sample_rate_hz": 10000, "layout": "rows", "simulated": true}'
    recording.with_suffix(".json").write_text(sidecar)
    papers_stack.save(presses.baseline_model(presses.USUAL), presses.scratch() / "baseline.npz")
    saving = [sys.executable, "-c", _SAVE_MOBILENET, presses.scratch() / "mobilenet.keras"]
    subprocess.run(saving, check=True, capture_output=True)
    for camera, models in ((True, "both models"), (False, "force only, where the baseline needs no Keras")):
        tries = [(*_ours(recording, camera), *_baseline(recording, camera)) for _ in range(_TRIES)]
        ours_s, ours_mb, their_s, their_mb = np.median(tries, axis=0)
        yield Row(f"Start to first stroke, {models}", f"{ours_s:.2f} s", f"{their_s:.2f} s", their_s / ours_s)
        yield Row(f"Resident memory, {models}", f"{ours_mb:.0f} MB", f"{their_mb:.0f} MB", their_mb / ours_mb)
    for name, command in (("edge-agent", EDGE_AGENT), ("trainer", [TRAINER])):
        yield Row(f"`{name} --help`", f"{median(_help_s(command) for _ in range(5)):.2f} s")
