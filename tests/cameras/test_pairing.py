import math
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_agent.cameras.base import Shot
from edge_agent.cameras.choice import Sampler
from edge_agent.cameras.latch import Latch
from edge_agent.cameras.moments import Moments, cut_time_s
from edge_agent.cameras.pairing import MOST_WAITING, Pairer
from edge_agent.cameras.stream_clock import StreamClock
from edge_agent.cameras.triggers import Triggers
from edge_agent.cameras.troubles import Hunger
from edge_agent.types import Cut, Stroke
from tests.cameras.shop import Shop, camera

SEEDS, PERIODS_S = st.integers(0, 10**6), st.sampled_from([0.04, 0.06, 0.3, 2.0])
DELAYS = st.fixed_dictionaries(
    {
        "delay_ms": st.sampled_from([0, 25, 480, 9000]),
        "delay_strokes": st.sampled_from([0, 0, 1, 6]),
        "delay_deg": st.sampled_from([0, 0, 200]),
    }
)
TROUBLE = {"dropped": 0.15, "stops": 0.02, "gaps": 0.02, "tool_changes": 0.01, "speed_changes": 0.03}


def wrong(pairs):
    return [(named, true) for named, true in pairs if named != true]


@settings(max_examples=100)
@given(SEEDS, PERIODS_S, DELAYS, st.sampled_from([1, 1, 7]), st.floats(0, 0.45))
def test_no_triggered_frame_gets_a_wrong_stroke(seed, period_s, delays, every, jitter):
    shop, own = Shop(seed, period_s, jitter=jitter, extra=0.05, **TROUBLE), camera(every=every, **delays)
    own = own.model_copy(update={"tolerance_ms": 5000})
    _, pairs = shop.pair(own, shop.triggered(own))
    assert not wrong(pairs)
    assert len(pairs) > 10 / every or jitter > 0.2


@given(SEEDS, PERIODS_S, DELAYS, st.sampled_from([1, 2, 4]))
def test_no_free_frame_gets_a_wrong_stroke(seed, period_s, delays, per_stroke):
    shop, own = Shop(seed, period_s, 120, jitter=0.05, **TROUBLE), camera("free", **delays)
    _, pairs = shop.pair(own, shop.free(own, per_stroke))
    assert not wrong(pairs) and len({named for named, _ in pairs}) == len(pairs)
    assert pairs or per_stroke == 1


@given(SEEDS, PERIODS_S, DELAYS, st.sampled_from([1, 4]), st.sampled_from(["hardware", "free"]))
def test_a_steady_press_gets_a_photo_of_every_nth_stroke(seed, period_s, delays, every, trigger):
    shop, own = Shop(seed, period_s, 100, jitter=0.1), camera(trigger, every=every, **delays)
    _, pairs = shop.pair(own, shop.triggered(own) if trigger == "hardware" else shop.free(own, 5))
    strokes = [named.stroke for named, _ in pairs]
    assert not wrong(pairs) and strokes[0] <= 2
    assert strokes == list(range(strokes[0], 101 - own.delay_strokes, every))


def test_a_dropped_frame_costs_only_its_own_photo():
    shop, own = Shop(dropped=0.4, jitter=0.2), camera(delay_ms=130)
    frames = shop.triggered(own)
    assert len(shop.pair(own, frames)[1]) == len(frames) < 150


def test_a_part_on_the_belt_keeps_its_tool_and_one_in_the_strip_is_given_up():
    shop = Shop(3, tool_changes=0.03)
    last_cuts = {turn.tool: turn.cut for turn in shop.turns[:-5]}
    del last_cuts[shop.turns[-6].tool]
    on_belt, in_strip = camera(delay_ms=40_000), camera(delay_strokes=2)
    assert len(last_cuts) > 2
    assert set(last_cuts.values()) <= {named for named, _ in shop.pair(on_belt, shop.triggered(on_belt))[1]}
    assert not set(last_cuts.values()) & {
        named for named, _ in shop.pair(in_strip, shop.triggered(in_strip))[1]
    }


@pytest.mark.parametrize("trigger", ["hardware", "free"])
def test_frames_that_were_held_up_and_come_in_a_bunch_are_not_used(trigger):
    shop, own = Shop(), camera(trigger)
    frames = shop.triggered(own) if trigger == "hardware" else shop.free(own, 3)
    freed_s = shop.turns[53].cut_s
    held = [at for at, (time_s, _) in enumerate(frames) if shop.turns[50].cut_s <= time_s <= freed_s]
    for order, at in enumerate(held):
        frames[at] = freed_s + order * 1e-4, frames[at][1]
    pairer, pairs = shop.pair(own, sorted(frames))
    assert not wrong(pairs) and pairer.tally["unpaired"] and len(pairs) > 190


def test_frames_that_scatter_over_the_whole_stroke_are_refused_and_raise_the_alarm():
    shop, own = Shop(jitter=0.5), camera()
    pairer, pairs = shop.pair(own, shop.triggered(camera(delay_ms=30)))
    assert len(pairs) < 10 and pairer.lost.cause == "unpaired"


@pytest.mark.parametrize("true_ms", [25, 40, 150])
def test_the_measured_delay_is_the_one_to_enter(true_ms):
    shop = Shop(jitter=0.05, stops=0.02)
    frames = shop.triggered(camera(delay_ms=true_ms))
    timing = shop.pair(camera(), frames)[0].timing
    assert timing.restart_delay_ms == pytest.approx(true_ms, abs=3.1)
    assert abs(math.remainder(timing.measured_delay_ms - true_ms, 60)) < 1 and timing.measured_delay_ms > 0
    pairer, pairs = shop.pair(camera(delay_ms=timing.restart_delay_ms), frames)
    assert len(pairs) == 200 and not wrong(pairs) and 2 < pairer.timing.jitter_ms < 3.5


def test_a_time_that_the_driver_doubts_is_not_used():
    pairer = Pairer(camera(), 0)
    for seq in range(1, 6):
        pairer.moments.add(Cut(seq, "die", "a", seq), seq, seq, after_stop=False)
        pairer.add(Shot(seq, None, doubt_s=0.3 * (seq == 3)), (), seq)
    assert [pick.cut.seq for pick in pairer.settle(99)] == [1, 2, 4, 5]


@pytest.mark.parametrize("trigger", ["hardware", "free"])
def test_the_largest_frames_stay_within_the_buffer_and_still_give_photos(trigger):
    shop, own, raw = Shop(period_s=0.3), camera(trigger), np.broadcast_to(np.uint8(0), (3648, 3648, 3))
    frames = shop.triggered(own) if trigger == "hardware" else shop.free(own, 6)
    _, pairs = shop.pair(own, frames, news_lag_s=0.6, frame_lag_s=0.01, raw=raw, most_bytes=192 * 10**6)
    assert shop.most_held <= 192 * 10**6 and len(pairs) > 180 and not wrong(pairs)


def test_a_flood_of_frames_is_bounded():
    pairer = Pairer(camera(), 0)
    for number in range(MOST_WAITING + 50):
        pairer.add(Shot(number, None), (), 0.0)
    assert pairer.tally == {"dropped": 50}


def test_the_cut_is_the_peak_whatever_the_drift_and_sign():
    samples = -np.exp(-(((np.arange(200) - 70) / 9) ** 2)) + np.linspace(5, 9, 200)
    assert cut_time_s(Stroke(samples[None], 10.0), 1000) == pytest.approx(10.07)


def test_software_triggers_fall_on_the_moments_of_strokes_not_yet_told():
    own, clock, fired_s = camera("software", every=3, delay_ms=20, delay_strokes=1), [0.0], []
    moments, triggers = Moments(own), Triggers(own, lambda: clock[0], has_strokes=True)

    class Passing(threading.Event):
        def wait(self, seconds):
            clock[0] += seconds
            told = moments.last.stroke.seq if moments.last else 0
            if told < 30 and clock[0] > (told + 1) * 0.1 + 0.35:
                moments.add(Cut(told + 1, "die", "a", told + 1), (told + 1) * 0.1, clock[0], after_stop=False)
            triggers.plan(moments.forecast(clock[0] - 0.02))

    while clock[0] < 10:
        fired_s += [clock[0]] if triggers.await_trigger(Passing()) else []
    assert fired_s[:8] == pytest.approx([0.1 * seq + 0.02 for seq in range(7, 30, 3)], abs=1e-3)
    assert fired_s[-1] < 4.5


def test_without_strokes_triggers_are_counted_and_a_free_camera_is_sampled():
    counted = Sampler(camera(every=5, strokes_per_trigger=2))
    picks = [counted.choose(Shot(0.0, None, triggers=n), ()) for n in (1, 1, 1, 4, 1)]
    assert [pick and pick.elapsed for pick in picks] == [None, None, 6, 8, None]
    sampled = Sampler(camera("free", interval_s=0.5))
    picks = [pick for n in range(700) if (pick := sampled.choose(Shot(n / 7, None), ()))]
    assert len(picks) == 200 and {pick.elapsed for pick in picks} == {0}


def test_an_alarm_neither_flickers_nor_changes_its_cause():
    latch, causes = Latch(), []
    for cause in ["dark"] * 12 + ["blurred", "dark"] * 20 + ["dark", None] * 30 + [None] * 20:
        latch.note(cause)
        causes += [latch.cause] * (causes[-1:] != [latch.cause])
    assert causes == [None, "dark", None]


def test_strokes_without_frames_are_a_fault_and_a_standstill_is_none():
    hunger = Hunger(camera(every=10))
    for stroke in range(29):
        hunger.note_stroke(stroke)
    assert not hunger.strikes(1e6)
    hunger.note_stroke(1e6)
    assert not hunger.strikes(1e6 + 29) and hunger.strikes(1e6 + 31) and hunger.is_starved
    hunger.note_frame()
    assert not hunger.is_starved


def test_a_streams_stamps_undo_buffering_and_a_backlog_shows():
    clock, late_s = StreamClock(), np.random.default_rng(0).exponential(0.03, 300)
    placed = [clock.place(n / 25, 100 + n / 25 + late_s[n]) for n in range(300)]
    assert placed[0][1] == math.inf
    assert all(
        abs(time_s - 100 - n / 25) + doubt_s < 0.01 for n, (time_s, doubt_s) in enumerate(placed) if n > 50
    )
    for n in range(300, 600):
        clock.place(n / 25, 100.5 + n / 25)
    assert clock.behind_s == pytest.approx(0.5, abs=0.02)
    assert clock.place(0.0, 130.0)[0] == 130.0
