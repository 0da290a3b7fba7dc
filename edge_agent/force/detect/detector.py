"""The detector's face: blocks and gaps in, strokes out, and its state as plain data."""

from dataclasses import asdict
from typing import Any, Self

import numpy as np

from edge_agent.errors import InputError
from edge_agent.force.detect.finder import Finder, Window
from edge_agent.force.detect.limits import HIGHEST_RATE_HZ, LONGEST_CYCLE_S
from edge_agent.force.detect.pattern import Pattern
from edge_agent.force.detect.tape import Tape
from edge_agent.types import MAX_CHANNELS, Block, Floats, Gap, Signal, Stroke

STATE_VERSION = 1
PIECE_SAMPLES = 1 << 16
SHORT_GAP_S = 1.0


class Detector:
    def __init__(self, signal: Signal) -> None:
        if not 0 < signal.sample_rate_hz <= HIGHEST_RATE_HZ or not 1 <= len(signal.channels) <= MAX_CHANNELS:
            raise InputError("Stroke detection takes 1 to 8 channels at up to 1 MHz.")
        self._signal = signal
        self._tape = Tape(signal.sample_rate_hz, np.empty((len(signal.channels), 0), np.float32))
        self._finder = Finder(len(signal.channels))
        self._last: float | None = None
        self._floor = 0

    def feed(self, event: Block | Gap) -> list[Stroke]:
        if isinstance(event, Gap):
            if event.duration_s is None or event.duration_s > SHORT_GAP_S:
                return self.flush()
            count = round(event.duration_s * self._signal.sample_rate_hz)
            event = Block(np.full((count, len(self._signal.channels)), np.nan, np.float32), event.time_s)
        self._tape.mark_time(event.time_s)
        return self._take(event.samples.T)

    def flush(self) -> list[Stroke]:
        strokes = [self._cut(w) for w in self._finder.step(self._tape, self._tape.end, True, None)]
        self._finder.restart(self._tape.end)
        self._tape.forget_before(self._tape.end)
        self._last, self._floor = None, self._tape.end
        return strokes

    def learned(self) -> dict[str, Any]:
        pattern = self._finder.pattern
        return {"version": STATE_VERSION, "pattern": pattern and asdict(pattern)}

    def state(self) -> dict[str, Any]:
        tape = self._tape
        kept = asdict(tape) | {"store": tape.cut(tape.start, tape.end), "origin": tape.start}
        return self.learned() | {
            "tape": kept,
            "finder": asdict(self._finder),
            "last": self._last,
            "floor": self._floor,
        }

    @classmethod
    def restore(cls, signal: Signal, state: dict[str, Any]) -> Self:
        detector = cls(signal)
        if "tape" in state:
            detector._tape, detector._finder = Tape(**state["tape"]), Finder(**state["finder"])
            detector._last, detector._floor = state["last"], state["floor"]
        detector._finder.pattern = state["pattern"] and Pattern(**state["pattern"])
        return detector

    def _take(self, samples: Floats) -> list[Stroke]:
        strokes = []
        for start in range(0, samples.shape[1], PIECE_SAMPLES):
            self._tape.append(samples[:, start : start + PIECE_SAMPLES])
            while self._finder.wake <= self._tape.end:
                strokes += [
                    self._cut(w) for w in self._finder.step(self._tape, self._finder.wake, False, None)
                ]
                self._tape.forget_before(self._finder.unclaimed)
        return strokes

    def _cut(self, window: Window) -> Stroke:
        start = max(window.start, self._floor) if window.load_start >= self._floor else window.start
        stop = min(window.stop, self._tape.end) if window.load_stop <= self._tape.end else window.stop
        period_s = None if self._last is None else (window.anchor - self._last) / self._signal.sample_rate_hz
        self._last, self._floor = window.anchor, int(window.load_stop) + 1
        period_s = period_s if period_s and period_s < LONGEST_CYCLE_S else None
        return Stroke(self._tape.cut(start, stop), self._tape.time_s(start), period_s)
