"""Stroke detection's throughput and delay on simulated signals: python benchmarks/detection.py

One thread, CPU time, blocks of 10 ms. The wait runs from the end of a load to the end of the block that
brought its stroke, once the detector has learned. The longest call shows what learning costs at once.
"""

import time

import numpy as np
from threadpoolctl import threadpool_limits

from edge_agent.force.detect import Detector
from edge_agent.force.flaws import flaws
from edge_agent.types import Block, Floats, Signal

BLOCK_S = 0.01
LOAD_START, LOAD_END = 0.3, 0.7  # of the cycle
LEARNING_STROKES = 10
CASES = (  # channels, rate in Hz, strokes a minute (0 is an idle press), seconds
    (1, 1_000, 60, 600),
    (1, 10_000, 300, 120),
    (1, 10_000, 1_500, 60),
    (1, 10_000, 0, 120),
    (4, 100_000, 60, 60),
    (4, 100_000, 1_500, 30),
    (4, 100_000, 0, 60),
    (8, 100_000, 300, 30),
)


def force_kn(times_s: Floats, strokes_per_minute: float) -> Floats:
    """Clamping, blanking and a stripping dip in every cycle."""
    phase = (times_s * strokes_per_minute / 60 % 1 - LOAD_START) / (LOAD_END - LOAD_START)
    humps = ((150, 0.0, 0.13), (600, 0.16, 0.6), (-90, 0.8, 1.0))  # kN, from, to
    return sum(kn * np.sin(np.pi * np.clip((phase - a) / (b - a), 0, 1)) ** 2 for kn, a, b in humps)


def measure(channels: int, rate_hz: int, strokes_per_minute: float, seconds: float) -> str:
    signal = Signal(rate_hz, tuple(f"force{index}" for index in range(channels)))
    detector, random, size = Detector(signal), np.random.default_rng(0), int(BLOCK_S * rate_hz)
    calls_s, emitted_s, flaws_s = [], [], []
    for second in range(int(seconds)):
        force = force_kn(second + np.arange(rate_hz) / rate_hz, strokes_per_minute)
        samples = (force[:, None] + random.normal(0, 2, (rate_hz, channels))).astype(np.float32)
        for first in range(0, rate_hz, size):
            block = Block(samples[first : first + size], second + first / rate_hz)
            started = time.process_time()
            strokes = detector.feed(block)
            calls_s.append(time.process_time() - started)
            for stroke in strokes:
                started = time.process_time()
                flaws(stroke.samples, signal)
                flaws_s.append(time.process_time() - started)
                emitted_s.append(block.time_s + BLOCK_S)
    found, made = len(emitted_s) + len(detector.flush()), round(seconds * strokes_per_minute / 60)
    line = f"{channels} x {rate_hz // 1000:3} kHz {strokes_per_minute:6}/min {found:5} of {made:<5}"
    line += (
        f"{seconds / sum(calls_s):8.0f} x {100 * sum(calls_s) / seconds:6.2f} % {1e3 * max(calls_s):7.1f} ms"
    )
    if not emitted_s:
        return line
    ends_s = (np.arange(len(emitted_s)) + LOAD_END) * 60 / strokes_per_minute
    waits_ms = 1e3 * (emitted_s - ends_s)[LEARNING_STROKES:]
    return f"{line} {np.median(waits_ms):6.0f} /{waits_ms.max():4.0f} ms {1e6 * np.median(flaws_s):6.0f} µs"


if __name__ == "__main__":
    print("signal          speed      strokes     real time  of a core  longest  wait median/max  flaws")
    with threadpool_limits(1):
        for case in CASES:
            print(measure(*case))
