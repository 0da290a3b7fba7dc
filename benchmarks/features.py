"""All features of a stroke and its four segments, against TSFEL: python benchmarks/features.py

One thread each, one stroke at a time, taking turns on the same simulated strokes. Every stroke is cut at
new places, so most segment lengths are seen for the first time and few suit an FFT. Exits with 1 below the
required speed-up.
"""

import sys
import time
from collections.abc import Callable
from statistics import median

import numpy as np
import tsfel
from threadpoolctl import threadpool_limits

from edge_agent.features import compute, extract, feature_keys
from edge_agent.types import Floats

STROKES = ((600, 1_000.0), (2_000, 10_000.0), (12_000, 50_000.0))  # samples, rate in Hz
ROUNDS = 8
STROKES_A_ROUND = 5
REQUIRED_SPEED_UP = 25
CONFIG = tsfel.get_features_by_domain(["statistical", "temporal", "spectral"])


def stroke_and_segments(length: int, random: np.random.Generator) -> list[Floats]:
    angle = np.linspace(0, 1, length)
    loads = ((150, 0.2, 0.08), (600, 0.42, 0.07), (-70, 0.6, 0.02), (-110, 0.8, 0.05))  # kN, where, width
    stroke = random.normal(0, 2, length)
    for load_kn, centre, width in loads:
        stroke += load_kn * np.exp(-(((angle - centre) / width) ** 2))
    cuts = (np.array([0.18, 0.55, 0.7]) + random.uniform(-0.02, 0.02, 3)) * length
    return [stroke, *np.split(stroke, cuts.astype(int))]


def with_tsfel(segment: Floats, sample_rate_hz: float) -> object:
    return tsfel.time_series_features_extractor(CONFIG, segment, fs=sample_rate_hz, verbose=0, n_jobs=None)


def with_compute(segment: Floats, sample_rate_hz: float) -> object:
    return compute(segment[None], sample_rate_hz, feature_keys("combined", len(segment)))


def milliseconds(method: Callable[[Floats, float], object], segments: list[Floats], rate_hz: float) -> float:
    start = time.thread_time()
    for segment in segments:
        method(segment, rate_hz)
    return (time.thread_time() - start) * 1e3


def main() -> int:
    random = np.random.default_rng(0)
    methods = (with_tsfel, extract, with_compute)
    speed_ups = []
    print("Median CPU time for a simulated stroke and its four segments")
    print(" samples  TSFEL ms  extract ms  speed-up  compute ms  speed-up")
    for length, rate_hz in STROKES:
        times: list[list[float]] = [[] for _ in methods]
        for _ in range(ROUNDS):
            strokes = [stroke_and_segments(length, random) for _ in range(STROKES_A_ROUND)]
            for method, taken in zip(methods, times, strict=True):
                taken += [milliseconds(method, segments, rate_hz) for segments in strokes]
        theirs, *ours = map(median, times)
        speed_ups += [theirs / taken for taken in ours]
        print(f"{length:8} {theirs:9.1f}", *(f"{taken:11.2f} {theirs / taken:9.1f}" for taken in ours))
    return int(min(speed_ups) < REQUIRED_SPEED_UP)


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
