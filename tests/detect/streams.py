"""Signals with known strokes, and the check that a detector found exactly those."""

from dataclasses import dataclass, replace

import numpy as np

from edge_agent.force.detect import Detector
from edge_agent.types import Block, Signal


@dataclass
class Stream:
    samples: np.ndarray  # (samples, channels)
    loads: np.ndarray  # (strokes, 2): each load's first sample and the one after its last
    rate: float
    cam: np.ndarray | None = None

    @property
    def signal(self):
        names = tuple(f"force{index}" for index in range(self.samples.shape[1]))
        return Signal(self.rate, names, has_cam=self.cam is not None)

    def plus(self, disturbance):
        return replace(self, samples=self.samples + np.reshape(disturbance, (len(self.samples), -1)))

    def blocks(self, size=None, start=0, stop=None):
        stop = len(self.samples) if stop is None else stop
        size = size or len(self.samples)
        for first in range(start, stop, size):
            span = slice(first, min(first + size, stop))
            yield Block(self.samples[span], first / self.rate, None if self.cam is None else self.cam[span])

    def strokes(self, size=None):
        detector = Detector(self.signal)
        return [stroke for block in self.blocks(size) for stroke in detector.feed(block)] + detector.flush()

    def windows(self, strokes):
        starts = [round(stroke.time_s * self.rate) for stroke in strokes]
        return np.array([(a, a + s.samples.shape[1]) for a, s in zip(starts, strokes, strict=True)])


def assert_found(stream, strokes=None):
    """One stroke a load, with all of that load and nothing of its neighbours."""
    strokes = stream.strokes() if strokes is None else strokes
    assert len(strokes) == len(stream.loads), f"{len(strokes)} strokes of {len(stream.loads)}"
    (starts, stops), (firsts, lasts) = stream.windows(strokes).T, stream.loads.T
    cut = np.flatnonzero((starts > firsts) | (stops < lasts))
    assert not len(cut), f"loads cut: {cut[:8]}"
    shared = np.flatnonzero((starts[1:] < lasts[:-1]) | (stops[:-1] > firsts[1:]))
    assert not len(shared), f"windows reach a neighbour: {shared[:8]}"
    return strokes


def hump(phase, start, stop, power=2.0):
    return np.sin(np.pi * np.clip((phase - start) / (stop - start), 0, 1)) ** power


def fine(phase):
    clamping, blanking = 0.25 * hump(phase, 0, 0.13), hump(phase, 0.16, 0.55, 0.7)
    return clamping + blanking + 0.14 * hump(phase, 0.45, 0.7) - 0.13 * hump(phase, 0.8, 1)


def shear(phase):
    punch = np.sin(np.clip(phase / 0.1, 0, 1) * np.pi / 2) * (phase < 0.18)
    since = np.maximum(phase - 0.18, 0)
    ringing = -0.3 * np.sin(since * 170) * np.exp(-since * 22)
    return punch + ringing + 0.08 * hump(phase, 0.25, 0.5) - 0.12 * hump(phase, 0.8, 1)


def single(phase):
    return hump(phase, 0, 1, 1.0)


def twin(phase):
    return hump(phase, 0, 0.4) + hump(phase, 0.6, 1)


def three_peaks(phase):
    return 0.7 * hump(phase, 0, 0.15) + hump(phase, 0.35, 0.6) + 0.55 * hump(phase, 0.85, 1)


def progressive(phase):
    stations = [0.3 * hump(phase, 0, 0.25), -hump(phase, 0.3, 0.6), 0.06 * hump(phase, 0.75, 1), 0 * phase]
    return np.stack(stations, axis=1)


SHAPES = (fine, shear, single, twin, three_peaks, progressive)


def press(shape, cycles_s, rate=2000, heights=1.0, pauses_s=0.0, duty=0.45, noise=0.002, seed=0):
    """A stroke in the middle of each cycle, after its pause. The force is 500 x height."""
    rows, loads, position = [], [], 0
    for cycle_s, height, pause_s in np.broadcast(cycles_s, heights, pauses_s):
        pause, cycle = round(pause_s * rate), round(cycle_s * rate)
        length = round(duty * cycle)
        first = pause + (cycle - length) // 2
        load = np.reshape(shape((np.arange(length) + 0.5) / length), (length, -1))
        rows.append(np.pad(500 * height * load, ((first, pause + cycle - first - length), (0, 0))))
        loads.append((position + first, position + first + length))
        position += pause + cycle
    samples = np.concatenate(rows)
    samples += np.random.default_rng(seed).normal(0, 500 * noise, samples.shape)
    return Stream(samples, np.array(loads), rate)


def chain(*streams):
    offsets = np.cumsum([0] + [len(stream.samples) for stream in streams])
    loads = [stream.loads + offset for stream, offset in zip(streams, offsets, strict=False)]
    return Stream(np.concatenate([s.samples for s in streams]), np.concatenate(loads), streams[0].rate)


def idle(seconds, rate=2000, channels=1, seed=1):
    samples = np.random.default_rng(seed).normal(0, 1, (round(seconds * rate), channels))
    return Stream(samples, np.zeros((0, 2), int), rate)


GAPS = {
    "none": lambda rng, count, row: np.zeros(count),
    "short": lambda rng, count, row: rng.uniform(0, 0.3 * row, count),
    "varied": lambda rng, count, row: rng.uniform(0.1 * row, 4 * row, count),
    "stops": lambda rng, count, row: rng.exponential(row / 2, count) + (rng.random(count) < 0.04) * 50 * row,
    "patterned": lambda rng, count, row: np.resize([0.2 * row, 1.5 * row], count),
}
DRIFTS = {
    "none": lambda rng, count: np.zeros(count),
    "ramp": lambda rng, count: 20 + np.arange(count) * 2e-5,
    "wave": lambda rng, count: 0.3 * np.sin(np.arange(count) / 2500 + rng.uniform(0, 6)),
    "walk": lambda rng, count: np.cumsum(rng.normal(0, 4e-4, count)),
}


def joined(rows, load, rate, gaps, drift, seed):
    """Recorded rows with idle between them, which is at zero, at the row's last level, or without noise."""
    rng = np.random.default_rng(seed)
    lengths = GAPS[gaps](rng, len(rows), rows.shape[1]).astype(int)
    pieces = []
    for row, length in zip(rows, lengths, strict=True):
        level, noise = [(0, 3), (row[-5:].mean(), 2), (row[-1], 0)][seed % 3]
        pieces += [row, rng.normal(level, noise, length)]
    samples = np.concatenate(pieces).astype(float)
    samples += rows.max() * DRIFTS[drift](rng, len(samples))
    starts = np.cumsum(lengths + rows.shape[1]) - lengths - rows.shape[1]
    return Stream(samples[:, None], starts[:, None] + load, rate)


def with_cam(stream, phase, share, low=0.0, high=1.0, bounce=False, noise=0.0, duty=0.45):
    """A cam that closes at `phase` of each cycle, for `share` of it."""
    closed = np.zeros(len(stream.samples))
    for first, last in stream.loads:
        cycle = (last - first) / duty
        start = round((first + last) / 2 + (phase - 0.5) * cycle)
        stop = start + max(1, round(share * cycle))
        closed[max(0, start) : stop] = 1
        if bounce:
            step = max(1, round(stream.rate / 1000))
            closed[start + step : start + 2 * step], closed[stop + step : stop + 2 * step] = 0, 1
    cam = low + (high - low) * closed + np.random.default_rng(5).normal(0, noise, len(closed))
    return replace(stream, cam=cam)
