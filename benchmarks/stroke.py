"""One stroke, from samples to message. Both stacks take turns on the same strokes, with one thread each."""

import time
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import presses
from benchmarks.table import Row
from edge_agent import features
from edge_agent.bundle import load_force
from edge_agent.force.clean import clean
from edge_agent.messages.stroke import stroke_message
from edge_agent.pipeline import Setup, new_tool, step
from edge_agent.pipeline.settings import ToolSettings

_TAUGHT, _ROUNDS, _A_ROUND = 60, 6, 5


class Ours:
    def __init__(self, signal, press):
        self._setup = Setup(signal, ToolSettings(), load_force(presses.bundle(press)))
        self._state, self._rate_hz = new_tool("die", "life", new=True), signal.sample_rate_hz
        self._cuts = presses.baseline_model(press).cuts

    def message(self, stroke):
        result = step(self._setup, self._state, stroke)[0]
        assert result.wear.value is not None
        return stroke_message(result, press="p7", message_id="id", seq=1).encode()

    def with_all_features(self, stroke):
        """No bundle needs them all, so they are computed on top of the default bundle's whole work."""
        curve = clean(stroke.samples[0].astype(float))
        for segment in [curve, *np.split(curve, np.round(self._cuts * len(curve)).astype(int))]:
            features.extract(segment, self._rate_hz)
        return self.message(stroke)


def times_ms(press):
    """The medians of the baseline, of ours with all features, and of ours as it runs by default."""
    from benchmarks.papers_stack import Monitor

    signal, strokes = presses.strokes(press, _TAUGHT + _ROUNDS * _A_ROUND)
    baseline, full, default = Monitor(presses.baseline_model(press)), Ours(signal, press), Ours(signal, press)
    for stroke in strokes[:_TAUGHT]:
        full.with_all_features(stroke)
        default.message(stroke)
    ways = (lambda stroke: baseline.message(stroke.samples[0]), full.with_all_features, default.message)
    spent = [[] for _ in ways]
    with threadpool_limits(1):
        for first in range(_TAUGHT, len(strokes), _A_ROUND):
            for way, times in zip(ways, spent, strict=True):
                for stroke in strokes[first : first + _A_ROUND]:
                    began = time.perf_counter()
                    way(stroke)
                    times.append(1e3 * (time.perf_counter() - began))
    return strokes[0].samples.shape[1], *map(median, spent)


def rows():
    ten_times = presses.USUAL.model_copy(update={"sample_rate_hz": 100_000})
    for press in (presses.FAST, presses.USUAL, presses.SLOW, ten_times):
        samples, baseline_ms, full_ms, default_ms = times_ms(press)
        for how, ms in (("all features on five segments", full_ms), ("the default bundle", default_ms)):
            yield Row(
                f"A stroke of {samples:,} samples, {how}",
                f"{ms:.2f} ms",
                f"{baseline_ms:.1f} ms",
                baseline_ms / ms,
            )
