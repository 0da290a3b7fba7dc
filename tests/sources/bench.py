"""A simulated press, a fake device in front of it, and a source that reads the device."""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np

from edge_agent.service.clock import Clock
from edge_agent.service.config import parse_config
from edge_agent.simulator import Disturbances, Life, PressSettings
from edge_agent.sources.base import Start, source_class
from edge_agent.types import Gap, Stroke
from tests.mosquitto import wait_until
from tests.sources.fakes.press import VOLTS_PER_COUNT

ROOT = Path(__file__).parents[2]
KN_PER_VOLT = 50.0
KN_PER_COUNT = KN_PER_VOLT * VOLTS_PER_COUNT
STEADY = Disturbances.only("noise", "jitter", "coil_variation")
PATIENCE_S = 90


def steady_press(**settings):
    return PressSettings(process="shear", cam=True, disturbances=STEADY, **settings)


class Tape:
    """Whole cycles in 16-bit counts, with the cam as the last column. A fake plays it in a loop."""

    def __init__(self, path, press, seed=1, step=1):
        self.path, self.life, self.rate_hz = path, Life(press, seed), press.rate_hz
        self.cycle, self.channels = round(press.cycle_samples), press.stations
        parts = [
            np.column_stack([np.rint(block.samples / KN_PER_COUNT / step) * step, block.cam * 16384]).astype(
                "<i2"
            )
            for block in self.life.blocks()
        ]
        self.counts = np.concatenate(parts)[self.cycle // 2 :][: len(self.life) * self.cycle]
        np.save(path, self.counts)

    def holds(self, stroke):
        """Whether the stroke is an unbroken piece of the tape, count for count."""
        looped = np.concatenate([self.counts, self.counts[: 4 * self.cycle]])[:, :-1]
        return np.rint(stroke.samples.T / KN_PER_COUNT).astype("<i2").tobytes() in looped.tobytes()


class Fake:
    """Any unknown attribute is a method of the fake device."""

    def __init__(self, kind, folder, tape, **options):
        self.kind, self.tape, self.began_s = kind, tape, time.time()
        self._form = options.get("form", "frame")
        press = {"tape": str(tape.path), "rate_hz": tape.rate_hz, "began": time.monotonic()}
        options |= {"port": str(folder / "tty")} if kind in ("dataq", "serial") else {}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "tests.sources.fakes", kind, json.dumps(press), json.dumps(options)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=ROOT,
        )
        self.address = json.loads(self.process.stdout.readline())

    def __getattr__(self, name):
        def call(*arguments):
            print(json.dumps([name, *arguments]), file=self.process.stdin, flush=True)
            return json.loads(self.process.stdout.readline())

        return call

    def table(self, **keys):
        """The [source] table that reads it."""
        first, count = int(self.kind == "labamp"), self.tape.channels
        scale = {"kn_per_volt": KN_PER_VOLT, "full_scale_volts": 10}
        channels = [
            {"name": name, "input": n} | scale for n, name in enumerate(self.tape.life.signal.channels, first)
        ]
        own = {"device": "Dev1"} if self.kind == "ni" else {}
        if self.kind == "serial":
            forms = {
                "text": {"columns": count, "line_bytes": 7 * count + 1},
                "frame": {"sync": "AA 55", "fields": ["counter8", *["int16"] * count, "sum8"]},
            }
            own = {"baud": 2_000_000, "volts_per_count": VOLTS_PER_COUNT, self._form: forms[self._form]}
        common = {"kind": self.kind, "sample_rate_hz": self.tape.rate_hz, "channels": channels}
        return common | self.address | own | keys

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()


def make_source(table):
    settings = parse_config({"press": "p7", "source": table}, Path()).source
    return source_class(settings.kind)(settings)


class Run:
    """A source that measures in a thread."""

    def __init__(self, source, position=None, downtime=None, now=None):
        self.source, self.events, self.position, self.error = source, [], None, None
        self.taking = threading.Event()
        self.taking.set()
        self._start = Start(position, downtime, now or Clock().now, threading.Event())
        self._thread = threading.Thread(target=self._measure, daemon=True)

    def _measure(self):
        try:
            for event, self.position in self.source.measure(self._start):  # noqa: B020
                self.events.append(event)
                self.taking.wait()
        except Exception as error:
            self.error = error

    @property
    def gaps(self):
        return [event for event in list(self.events) if isinstance(event, Gap)]

    def whole_strokes(self, after=0):
        strokes = [event for event in self.events[after:] if isinstance(event, Stroke)]
        return [stroke for stroke in strokes if np.isfinite(stroke.samples).all()]

    def wait(self, condition):
        try:
            value = wait_until(lambda: self.error or condition(), PATIENCE_S)
        except AssertionError as error:
            raise AssertionError(f"{error} {self.source.health()}") from None
        if self.error:
            raise self.error
        return value

    def wait_for_strokes(self, count=8):
        after = len(self.events)
        self.wait(lambda: len(self.whole_strokes(after)) >= count)

    def wait_for_fault(self, cause):
        return self.wait(lambda: (health := self.source.health()).cause == cause and health.fault)

    def survives(self, act, *causes):
        """The act makes a gap with one of these causes, and then strokes come again."""
        self.wait_for_strokes(2)
        before = len(self.gaps)
        act()
        self.wait(lambda: any(gap.cause in causes for gap in self.gaps[before:]))
        self.wait_for_strokes(4)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.taking.set()
        self._start.stopping.set()
        self._thread.join(PATIENCE_S)
        assert not self._thread.is_alive()
