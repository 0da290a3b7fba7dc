"""Judges each channel's sensor, cable and amplifier from the last half minute of its signal."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from edge_agent.force.flaws import AT_FULL_SCALE
from edge_agent.types import Floats, Signal

MEMORY_S = 30
RECENT_S = 10  # holds a whole cycle of the slowest press
PIECES = 200  # a second is cut into so many, and the quietest are taken for the press at rest
SHORTEST_PIECE = 8
MOST_IN_PIECE = 32
STRONG_DRIFT = 0.01 / 60  # of the range, a second; a sound chain drifts a thousandth of this
DEAD_NOISES = 8.0  # noise alone stays within this many deviations of its mean
FEWEST_STROKES = 3


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str  # saturated, dead or drift
    message: str


@dataclass(frozen=True, slots=True)
class ChannelHealth:
    name: str
    noise_kn: float  # standard deviation at rest
    range_share: float  # the largest recent magnitude, as a share of full scale
    drift_kn_per_s: float | None  # None in the first half minute
    findings: tuple[Finding, ...]


class _Second(NamedTuple):
    """Each but `strokes` has a value for each channel."""

    low: Floats
    high: Floats
    rest: Floats
    noise: Floats
    strokes: int


class Sensors:
    def __init__(self, signal: Signal) -> None:
        assert signal.full_scale
        self.channels: tuple[ChannelHealth, ...] = ()  # replaced whole, once a second
        self._names, self._full_scale = signal.channels, signal.full_scale
        self._second = np.empty((len(signal.channels), round(signal.sample_rate_hz)), np.float32)
        self._filled = self._strokes = 0
        self._seconds: deque[_Second] = deque(maxlen=MEMORY_S)
        # A coarse converter on a quiet sensor stands still at rest, and is not dead for that.
        self._rests_still = np.zeros(len(signal.channels), bool)

    def restart(self) -> None:
        """After a long gap, in which the amplifier may have been reset."""
        self._filled = self._strokes = 0
        self._seconds.clear()

    def take(self, samples_kn: Floats, strokes: int) -> None:
        """Takes (scans, channels), and the number of strokes that they completed."""
        self._strokes += strokes
        while len(samples_kn):
            room = self._second[:, self._filled : self._filled + len(samples_kn)]
            room[:], samples_kn = samples_kn[: room.shape[1]].T, samples_kn[room.shape[1] :]
            self._filled += room.shape[1]
            if self._filled == self._second.shape[1]:
                if np.isfinite(self._second).all():
                    self._seconds.append(_sum_up(self._second, self._strokes))
                    self.channels = tuple(self._judge(n) for n in range(len(self._names)))
                self._filled = self._strokes = 0

    def _judge(self, n: int) -> ChannelHealth:
        name, full_scale, recent = self._names[n], self._full_scale[n], list(self._seconds)[-RECENT_S:]
        low, high = float(min(s.low[n] for s in recent)), float(max(s.high[n] for s in recent))
        noise = sorted(float(s.noise[n]) for s in recent)[len(recent) // 2]
        share, drift = max(high, -low) / full_scale, self._drift(n)
        if high > low and all(s.high[n] > s.low[n] for s in recent):
            self._rests_still[n] = noise == 0
        # The first second's strokes may have been made before it.
        running = sum(s.strokes for s in recent[1:]) >= FEWEST_STROKES or (
            len(recent) == RECENT_S and sum(s.strokes > 0 for s in recent[1:]) >= 2
        )
        findings = []
        if share >= AT_FULL_SCALE:
            advice = "Choose a wider range on the amplifier, and check that it is reset."
            findings.append(Finding("saturated", f"Channel {name} reaches the end of its range. {advice}"))
        elif running and high - low <= 2 * DEAD_NOISES * noise:
            advice = "Check the sensor, its cable, the amplifier's reset, and that its punch cuts."
            findings.append(Finding("dead", f"Channel {name} shows no load while the press runs. {advice}"))
        elif high == low and len(recent) == RECENT_S and not self._rests_still[n]:
            advice = "Check the amplifier's power and cable."
            findings.append(Finding("dead", f"Channel {name} stands still, without even noise. {advice}"))
        if drift is not None and abs(drift) > STRONG_DRIFT * full_scale:
            speed = f"{abs(drift) * 6000 / full_scale:.1f} % of its range a minute"
            findings.append(Finding("drift", f"Channel {name} drifts by {speed}. Clean and dry its plugs."))
        return ChannelHealth(name, noise, share, drift, tuple(findings))

    def _drift(self, n: int) -> float | None:
        """The lesser of two successive slopes, so that a single step, as from a reset, is none."""
        if len(self._seconds) < MEMORY_S:
            return None
        levels = np.sort(np.reshape([s.rest[n] for s in self._seconds], (3, -1)))[:, MEMORY_S // 6]
        first, second = (np.diff(levels) / (MEMORY_S / 3)).tolist()
        return float(min(first, second, key=abs)) if first * second > 0 else 0.0


def _sum_up(second: Floats, strokes: int) -> _Second:
    channels, scans = second.shape
    length = max(SHORTEST_PIECE, scans // PIECES)
    pieces = second[:, : scans // length * length].reshape(channels, -1, length)
    pieces = pieces[:, :, :: max(1, length // MOST_IN_PIECE)].astype(np.float64)
    spreads = pieces.std(axis=2, ddof=1)
    quiet = np.argsort(spreads, axis=1)[:, : spreads.shape[1] // 2]
    rest = np.median(np.take_along_axis(pieces.mean(axis=2), quiet, axis=1), axis=1)
    noise = np.take_along_axis(spreads, quiet[:, [quiet.shape[1] * 2 // 3]], axis=1)[:, 0]
    return _Second(second.min(axis=1), second.max(axis=1), rest, noise, strokes)
