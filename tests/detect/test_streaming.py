import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.errors import InputError
from edge_agent.force.detect import Detector, detect
from edge_agent.types import Block, Gap, Signal, Stroke

from .streams import assert_found, chain, fine, idle, press, shear, with_cam


def eventful(cam):
    stream = chain(
        press(fine, np.repeat([0.3, 0.2], 10), 1000, heights=np.resize([1, 1, 1, 2, 1, 1, 0.4], 20)),
        idle(3, 1000),
        press(shear, np.full(25, 0.25), 1000, heights=0.1, noise=0.0005),
    )
    stream.samples[3700:3720] = np.nan
    return with_cam(stream, 0.2, 0.4, bounce=True) if cam else stream


EVENTFUL = {cam: (stream := eventful(cam), stream.strokes()) for cam in (False, True)}


def assert_same(strokes, expected):
    assert len(strokes) == len(expected) > 0
    for stroke, other in zip(strokes, expected, strict=True):
        np.testing.assert_array_equal(stroke.samples, other.samples)
        assert stroke.period_s == other.period_s
        assert stroke.time_s == pytest.approx(other.time_s, abs=1e-6)


def feed(detector, events):
    return [stroke for event in events for stroke in detector.feed(event)]


@pytest.mark.parametrize("cam", [False, True])
@pytest.mark.parametrize("size", [1, 7, 100, 4099])
def test_block_size_does_not_matter(cam, size):
    stream, expected = EVENTFUL[cam]
    assert_same(assert_found(stream, stream.strokes(size)), expected)


def waits_s(stream, detector):
    emitted = [block.time_s + 0.01 for block in stream.blocks(20) for _ in detector.feed(block)]
    return np.array(emitted) - stream.loads[: len(emitted), 1] / stream.rate


def learned_on(stream):
    detector = Detector(stream.signal)
    feed(detector, stream.blocks())
    return json.loads(json.dumps(detector.learned(), allow_nan=False))


@pytest.mark.parametrize("cam", [False, True])
def test_what_was_learned_spares_the_wait_after_a_restart(cam):
    stream = press(fine, np.full(20, 1.0), duty=0.2)
    stream = with_cam(stream, 0.3, 0.3, duty=0.2) if cam else stream
    fresh = waits_s(stream, Detector(stream.signal))
    restored = waits_s(stream, Detector.restore(stream.signal, learned_on(stream)))
    assert fresh[0] > 3
    assert len(restored) == 20
    assert max(restored.max(), fresh[10:].max()) < 0.1


@pytest.mark.parametrize("height", [0.05, 1, 20])
def test_the_die_was_swapped_during_the_restart(height):
    stream = press(shear, np.full(20, 0.3), heights=height, noise=0.0005)
    detector = Detector.restore(stream.signal, learned_on(press(fine, np.full(20, 0.4))))
    assert_found(stream, feed(detector, stream.blocks()) + detector.flush())


def test_what_was_learned_on_another_signal_is_not_used():
    learned = learned_on(press(fine, np.full(12, 0.4)))
    assert learned["pattern"]
    assert Detector.restore(Signal(500, ("force0",)), learned).learned()["pattern"] is None


@pytest.mark.parametrize("damage", [{"version": 2}, {"pattern": {"height": 1}}])
def test_a_newer_or_damaged_state_is_refused(damage):
    signal = Signal(1000, ("force",))
    with pytest.raises(InputError, match="state"):
        Detector.restore(signal, Detector(signal).learned() | damage)


def test_the_clock_moves_only_the_times():
    stream, expected = EVENTFUL[False]
    blocks = [
        replace(block, time_s=block.time_s - 3600 * (block.time_s >= 8)) for block in stream.blocks(100)
    ]
    stepped = [replace(stroke, time_s=stroke.time_s - 3600 * (stroke.time_s >= 8)) for stroke in expected]
    assert_same(list(detect(blocks, stream.signal)), stepped)


def test_the_period_is_unknown_after_a_stop():
    strokes = press(fine, 0.4, pauses_s=[0] * 10 + [3] + [0] * 4).strokes()
    assert [stroke.period_s for stroke in strokes] == pytest.approx(
        [None, *[0.4] * 9, None, *[0.4] * 4], abs=0.002
    )


def with_gap(stream, start, stop, duration_s):
    return [
        *stream.blocks(stop=start),
        Gap(start / stream.rate, duration_s, "overrun"),
        *stream.blocks(start=stop),
    ]


@pytest.mark.parametrize("shape", [fine, shear])
@pytest.mark.parametrize("index", [2, 15])
@pytest.mark.parametrize(("first", "last"), [(40, 41), (30, 90), (-10, 110), (150, 330)])
def test_a_stroke_cut_by_a_short_gap_comes_once_with_nan(shape, index, first, last):
    stream = press(shape, np.full(20, 0.4))
    start, stop = stream.loads[index, 0] + np.array([first, last])
    events = list(detect(with_gap(stream, start, stop, (last - first) / stream.rate), stream.signal))
    assert isinstance(events.pop(index), Gap)
    missing = [int(np.isnan(stroke.samples).sum()) for stroke in assert_found(stream, events)]
    assert missing == [(last - first) * (other == index) for other in range(20)]


@pytest.mark.parametrize("duration_s", [0.05, 0.9, 600, None])
@pytest.mark.parametrize("index", [3, 15])
def test_a_gap_between_strokes_makes_none(duration_s, index):
    stream = press(fine, np.full(20, 0.4))
    stream.samples[800 * index :] += 700
    events = list(detect(with_gap(stream, 800 * index, 800 * index, duration_s), stream.signal))
    assert isinstance(events.pop(index), Gap)
    assert assert_found(stream, events)[index].period_s is None


@pytest.mark.parametrize("cut", range(230, 600, 45))
def test_a_load_cut_by_the_start_or_end_is_dropped_or_padded(cut):
    stream = press(fine, np.full(12, 0.4))
    strokes = list(detect(stream.blocks(start=cut, stop=11 * 800 + cut - 30), stream.signal))
    whole = [stroke for stroke in strokes if not np.isnan(stroke.samples).any()]
    assert_found(replace(stream, loads=stream.loads[1:11]), whole)
    assert len(strokes) <= 12


def test_ready_cut_strokes_keep_their_place():
    stream, ready = press(fine, np.full(3, 0.4)), Stroke(np.zeros((1, 9)), 5.0)
    events = list(detect([*stream.blocks(), ready, gap := Gap(6.0, None, "paused")], stream.signal))
    assert len(events) == 5
    assert events[3] is ready
    assert events[4] is gap


@pytest.mark.parametrize("height", [0, 1])
def test_memory_is_bounded(height):
    stream = press(fine, np.full(50, 0.8), 1000, heights=height)
    detector, used = Detector(stream.signal), []
    tracemalloc.start()
    for _ in range(5):
        feed(detector, stream.blocks(100))
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[-1] - used[0] < stream.samples.nbytes


@pytest.mark.filterwarnings("error")
@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([300, 1000, 20_000]))
def test_garbage_raises_nothing(seed, cam, rate):
    rng = np.random.default_rng(seed)
    signal, strokes = Signal(rate, ("force",), has_cam=cam), press(shear, np.full(9, 0.1)).samples
    events = []
    for _ in range(12):
        count = int(rng.choice([0, 1, 3, 50, 900]))
        pieces = [
            strokes[rng.integers(900) :] * 10 ** rng.uniform(-3, 3),
            np.full((count, 1), rng.choice([0, 5, np.nan, np.inf])),
            np.cumsum(rng.standard_cauchy((count, 1)), axis=0),
        ]
        samples = pieces[rng.integers(3)]
        events.append(Block(samples, 0.0, np.arange(len(samples)) // 100 % 2 * 1.0 if cam else None))
        if rng.random() < 0.2:
            events.append(Gap(0.0, [None, 0.0, 0.02][rng.integers(3)], "overrun"))
    results = list(detect(events, signal))
    assert sum(isinstance(result, Gap) for result in results) == len(events) - 12
    assert all(result.samples.size for result in results if isinstance(result, Stroke))


@pytest.mark.parametrize("signal", [Signal(0, ("a",)), Signal(np.nan, ("a",)), Signal(1000, ())])
def test_an_impossible_signal_is_refused(signal):
    with pytest.raises(InputError):
        Detector(signal)


def test_a_block_of_the_wrong_shape_is_refused():
    with pytest.raises(InputError, match="1 channels"):
        Detector(Signal(1000, ("force",))).feed(Block(np.zeros((10, 2)), 0.0))
