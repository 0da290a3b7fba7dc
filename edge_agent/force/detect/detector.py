"""The detector's face: blocks and gaps in, strokes out, and what it has learned as plain data."""

from copy import deepcopy
from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np

from edge_agent.errors import InputError
from edge_agent.force.detect.cam import Cam
from edge_agent.force.detect.cutter import Cutter
from edge_agent.force.detect.finder import Finder
from edge_agent.force.detect.limits import HIGHEST_RATE_HZ, LONGEST_CYCLE_S, MEMORY_S
from edge_agent.force.detect.pairing import Pairing
from edge_agent.force.detect.pattern import Pattern
from edge_agent.force.detect.tape import Tape
from edge_agent.types import MAX_CHANNELS, Block, Floats, Gap, Signal, Stroke

STATE_VERSION = 1
PIECE_SAMPLES = 1 << 16  # a long block is taken in pieces, so that the tape stays short
SHORT_GAP_S = 1.0  # up to this, or a stroke's window, a gap is missing samples; beyond it, a new start


class Detector:
    """Cuts a continuous signal into strokes, the same ones however the signal is divided into blocks."""

    def __init__(self, signal: Signal) -> None:
        rate, channels = signal.sample_rate_hz, len(signal.channels)
        if not 0 < rate <= HIGHEST_RATE_HZ:
            raise InputError(f"Strokes can be found at sample rates up to 1 MHz, not at {rate:g} Hz.")
        if not 1 <= channels <= MAX_CHANNELS:
            raise InputError(f"Strokes can be found in 1 to {MAX_CHANNELS} channels, not in {channels}.")
        self._signal = signal
        self._tape = Tape(rate, np.empty((channels + signal.has_cam, 0), np.float32))
        self._finder = Finder(channels)
        self._cutter = Cutter(channels)
        self._cam = Cam()
        self._pairing = Pairing(rate)
        self._resumed_at: int | None = None  # the position of the last long gap

    def feed(self, event: Block | Gap) -> list[Stroke]:
        """The strokes that this event completes."""
        return [stroke for _, stroke in self.feed_placed(event)]

    def flush(self) -> list[Stroke]:
        """The strokes still held at the end of the signal. What was learned is kept for any that follows."""
        return [stroke for _, stroke in self.flush_placed()]

    def feed_placed(self, event: Block | Gap) -> list[tuple[int, Stroke]]:
        """As `feed`, with each stroke's end as a count of samples, like `position` and `settled`."""
        if isinstance(event, Block):
            return self._flag_cut(self._take(self._rows(event), event.time_s))
        rate, pattern = self._signal.sample_rate_hz, self._finder.pattern
        if event.duration_s is None or not (
            0 <= event.duration_s * rate <= max(SHORT_GAP_S * rate, pattern.window if pattern else 0)
        ):
            strokes = self._flag_cut(self._flush())
            self._resumed_at = self.position
            return strokes
        count = max(1, round(event.duration_s * rate))
        self._cutter.gaps.append(self.position)
        missing = np.full((len(self._tape.store), count), np.nan, np.float32)
        return self._flag_cut(self._take(missing, event.time_s))

    def flush_placed(self) -> list[tuple[int, Stroke]]:
        return self._flag_cut(self._flush(), at_the_end=False)

    def _flag_cut(
        self, placed: list[tuple[int, Stroke]], at_the_end: bool = True
    ) -> list[tuple[int, Stroke]]:
        """A stroke right beside a long gap lacks the idle samples that give its zero, so it gets a NaN."""

        def flagged(end: int, stroke: Stroke) -> Stroke:
            early = self._resumed_at is not None and end - stroke.samples.shape[1] <= self._resumed_at
            if not early and not (at_the_end and end > self.position):
                return stroke
            return replace(stroke, samples=np.pad(stroke.samples, ((0, 0), (0, 1)), constant_values=np.nan))

        return [(end, flagged(end, stroke)) for end, stroke in placed]

    def _flush(self) -> list[tuple[int, Stroke]]:
        end = self.position
        strokes = self._step(end, ended=True) if end > self._tape.start else []
        self._tape.forget_before(end)
        self._finder.restart(end)
        self._cutter.restart(end)
        self._cam.restart(end)
        self._pairing.restart()
        return strokes

    @property
    def position(self) -> int:
        """How many samples have been fed."""
        return self._tape.end

    @property
    def settled(self) -> float:
        """No stroke that is still to come ends before this position, unless the die has changed."""
        return min(self._finder.settled, self._pairing.needed_from)

    def learned(self) -> dict[str, Any]:
        """Plain JSON values. `restore` takes it, and begins a new signal with it."""
        pattern = self._finder.pattern
        return {
            "version": STATE_VERSION,
            "signal": _identity(self._signal),
            "pattern": pattern and asdict(pattern),
            "cam_levels": deepcopy(self._cam.levels),
            "cam_phase": [self._pairing.rising, self._pairing.lag],
        }

    @classmethod
    def restore(cls, signal: Signal, state: dict[str, Any]) -> Self:
        """From `learned()`. What was learned on another signal is not used."""
        if state.get("version") != STATE_VERSION:
            raise InputError(f"The detector's state has version {state.get('version')}, not {STATE_VERSION}.")
        detector = cls(signal)
        try:
            if state["signal"] == _identity(signal):
                detector._load(deepcopy(state))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"The detector's state is damaged: {error}.") from error
        return detector

    def _load(self, state: dict[str, Any]) -> None:
        self._finder.pattern = state["pattern"] and Pattern(**state["pattern"])
        self._cam.levels = state["cam_levels"]
        self._pairing.rising, self._pairing.lag = state["cam_phase"]

    def _rows(self, block: Block) -> Floats:
        samples, channels = block.samples, len(self._signal.channels)
        if samples.ndim != 2 or samples.shape[1] != channels:
            raise InputError(
                f"A block has the shape {samples.shape}, but the signal has {channels} channels."
            )
        if not self._signal.has_cam:
            return samples.T
        if block.cam is None or block.cam.shape != (len(samples),):
            raise InputError("The signal has a cam, but a block does not have one cam value for each sample.")
        return np.concatenate([samples.T, block.cam[None]], dtype=np.result_type(samples, np.float32))

    def _take(self, rows: Floats, time_s: float) -> list[tuple[int, Stroke]]:
        strokes = []
        if rows.shape[1]:
            self._tape.mark_time(time_s)
        for start in range(0, rows.shape[1], PIECE_SAMPLES):
            self._tape.append(rows[:, start : start + PIECE_SAMPLES])
            while self._finder.wake <= self._tape.end:
                strokes += self._step(self._finder.wake, ended=False)
        return strokes

    def _step(self, now: int, ended: bool) -> list[tuple[int, Stroke]]:
        tape, finder, rate = self._tape, self._finder, self._signal.sample_rate_hz
        if self._signal.has_cam:
            self._pairing.add_edges(self._cam.edges(tape, now, ended))
            loads = finder.step(tape, now, ended, self._pairing.cycle)
            windows = self._pairing.windows(loads, finder, now, ended)
            reach = 2 * finder.pattern.window if finder.pattern else 0
            needed = min(
                finder.unclaimed - reach, self._cam.needed_from(now, rate), self._pairing.needed_from
            )
        else:
            windows, needed = finder.step(tape, now, ended, None), finder.unclaimed
        strokes = [(window.stop, self._cutter.cut(tape, window, now)) for window in windows]
        if finder.review.start is not None:
            needed = min(needed, finder.review.start)
        tape.forget_before(int(min(finder.unclaimed, max(needed, now - (MEMORY_S + LONGEST_CYCLE_S) * rate))))
        self._cutter.forget_before(tape.start)
        return strokes


def _identity(signal: Signal) -> list[Any]:
    return [signal.sample_rate_hz, list(signal.channels), signal.has_cam]
