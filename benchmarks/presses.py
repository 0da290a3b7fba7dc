"""The simulated presses that the agent's benchmarks share, with a bundle and a baseline model for each."""

import atexit
import shutil
import subprocess
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from edge_agent.simulator import Disturbances, Life, PressSettings
from tests.agent.rig import BUNDLE
from tests.sources.shop import TRAINER

_STEADY = Disturbances(stops=False, speed_changes=False)
SLOW = PressSettings(process="fine", sample_rate_hz=10_000, strokes_per_minute=50, disturbances=_STEADY)
USUAL = PressSettings(process="shear", sample_rate_hz=10_000, strokes_per_minute=200, disturbances=_STEADY)
FAST = PressSettings(process="shear", sample_rate_hz=10_000, strokes_per_minute=1000, disturbances=_STEADY)
_FEWEST_SAMPLES = 250  # with fewer, a segment is too short for some of TSFEL's features
SEED = 77  # no bundle was trained on it


@cache
def scratch():
    """/tmp may be in memory, where no write is counted."""
    folder = Path(tempfile.mkdtemp(dir="/var/tmp"))
    atexit.register(shutil.rmtree, folder)
    return folder


@cache
def bundle(press):
    """The demo's, or for the fast press one of its own, since the frame's ringing does not speed up."""
    if press.strokes_per_minute != FAST.strokes_per_minute:
        return BUNDLE.with_name(press.process)
    data, run, out = (scratch() / name for name in ("fast-lives", "fast-run", "fast-bundle"))
    for command in (
        ["simulate", "--process", "shear", "--strokes-per-minute", "1000", "--lives", "4", "--out", data],
        ["fit", data, "--wear-limit", "200", "--out", run],
        ["export", run, "--out", out],
    ):
        subprocess.run([TRAINER, *command], check=True, capture_output=True)
    return out


def strokes(press, count):
    life = Life(press, SEED)
    return life.signal, [_long_enough(each) for each in life.strokes(range(1, count + 1))]


def _long_enough(stroke):
    missing = max(0, _FEWEST_SAMPLES - stroke.samples.shape[1])
    return replace(stroke, samples=np.pad(stroke.samples, ((0, 0), (0, missing)), "reflect"))


@cache
def baseline_model(press):
    """Its time a stroke does not depend on how many strokes it was fitted to."""
    from benchmarks import papers_stack

    return papers_stack.fit([np.array([each.samples[0] for each in strokes(press, 8)[1]])], press.rate_hz)
