"""The press in front of a fake: a tape of 16-bit counts that runs by the clock, watched or not."""

import threading
import time

import numpy as np

VOLTS_PER_COUNT = 10 / 32768
CATCH_UP_S = 0.01  # at a time, so that a fake that was kept waiting does not overflow its own buffer


class Press:
    def __init__(self, tape, rate_hz, began):
        """The tape is (scans, channels + 1), with the cam last. `began` is by `time.monotonic`."""
        self.tape, self.rate_hz, self.began = np.asarray(np.load(tape, mmap_mode="r")), rate_hz, began


class Converter:
    """Samples the press from now on."""

    def __init__(self, press, rate_hz):
        self._press, self._rate_hz = press, rate_hz
        self.first = self._position = round((time.monotonic() - press.began) * press.rate_hz)

    def due(self, speed):
        """How many scans wait. `speed` is the error of its clock."""
        step = self._press.rate_hz / (self._rate_hz * speed)
        return int(((time.monotonic() - self._press.began) * self._press.rate_hz - self._position) / step)

    def take(self, speed, scans=None):
        step = self._press.rate_hz / (self._rate_hz * speed)
        if scans is None:
            scans = max(0, min(self.due(speed), round(CATCH_UP_S * self._rate_hz * speed) + 1))
        rows = np.rint(self._position + step * np.arange(scans)).astype(int)
        self._position += step * scans
        return self._press.tape[rows % len(self._press.tape)]


class Device:
    """What all fakes can be told to do."""

    def __init__(self, press):
        self.press, self.lock = press, threading.RLock()
        self.speed, self.converter, self.starts = 1.0, None, []

    def begin(self, rate_hz):
        self.converter = Converter(self.press, rate_hz)
        self.starts.append(self.converter.first)

    def rewind(self):
        """Returns the Unix time at which the tape begins again."""
        self.press.began = time.monotonic()
        return time.time()

    def run_at(self, speed):
        self.speed = speed

    def hang(self):
        """No more samples until it is started again."""
        self.converter = None

    def get(self, name):
        return getattr(self, name)

    def is_sampling(self):
        return self.converter is not None

    def tick_forever(self, tick):
        def loop():
            while True:
                with self.lock:
                    tick()
                time.sleep(0.002)

        threading.Thread(target=loop, daemon=True).start()
