"""Arrival times are made up here, so nothing depends on how busy the machine is."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.acquisition import DeviceFault
from edge_agent.acquisition.timeline import Timeline

RATE_HZ, BLOCK = 10_000, 100
SEEDS = st.integers(0, 2**32)


def sampled_s(seconds, speed=1.0, after_s=1000.0, block=BLOCK):
    """When each block's last scan is taken."""
    return after_s + np.arange(1, seconds * RATE_HZ / block + 1) * block / RATE_HZ / speed


def delayed(times_s, seed, jitter_s=0.001, stalls=0.0):
    chance = np.random.default_rng(seed)
    stall_s = (chance.random(len(times_s)) < stalls) * chance.uniform(0, 1.5, len(times_s))
    arrivals_s = np.maximum.accumulate(times_s + chance.exponential(jitter_s, len(times_s)) + stall_s)
    return arrivals_s + 1e-9 * np.arange(len(times_s))


def play(arrivals_s, block=BLOCK):
    """The timeline, the end time of each block that it passed, and its fault."""
    timeline, times_s = Timeline(RATE_HZ, 0.02), []
    try:
        for arrival_s in arrivals_s.tolist():
            timeline.arrive(block, arrival_s)
            while (len(times_s) + 1) * block <= timeline.vouched:
                times_s.append(timeline.time_s((len(times_s) + 1) * block))
    except DeviceFault as fault:
        return timeline, np.array(times_s), fault
    return timeline, np.array(times_s), None


@given(SEEDS, st.floats(0.985, 1.015))
def test_times_follow_the_device_through_jitter_and_stalls(seed, speed):
    true_s = sampled_s(60, speed)
    timeline, times_s, fault = play(delayed(true_s, seed, jitter_s=0.003, stalls=0.002))
    assert fault is None
    assert len(times_s) > 0.9 * len(true_s)
    assert (np.diff(times_s) > 0).all()
    assert np.abs(times_s - true_s[: len(times_s)]).max() < 0.01
    assert timeline.measured_rate_hz == pytest.approx(RATE_HZ * speed, rel=0.001)


def test_a_crystal_that_is_off_does_not_drift_from_the_clock():
    true_s = sampled_s(3600, 1.0002, block=1000)
    _, times_s, fault = play(delayed(true_s, 1), block=1000)
    assert fault is None
    assert times_s[-1] == pytest.approx(true_s[len(times_s) - 1], abs=0.002)


def test_a_punctual_stream_is_held_for_30_ms():
    timeline, _, _ = play(delayed(sampled_s(5), 1, jitter_s=0.0001))
    assert timeline.count - timeline.vouched == 0.03 * RATE_HZ


@given(SEEDS, st.sampled_from([0.125, 0.5, 0.96, 1.04, 2.0]))
def test_a_wrong_rate_from_the_start_passes_nothing(seed, speed):
    timeline, _, fault = play(delayed(sampled_s(20, speed), seed))
    assert (fault.cause, timeline.vouched) == ("wrong_rate", 0)
    assert timeline.measured_rate_hz == pytest.approx(RATE_HZ * speed, rel=0.005)


@given(SEEDS, st.sampled_from([0.5, 0.88, 1.15, 2.0]), st.sampled_from([0.0002, 0.003]))
def test_a_wrong_rate_that_sets_in_passes_nothing_of_itself(seed, speed, jitter_s):
    good_s = sampled_s(5)
    timeline, _, fault = play(delayed(np.append(good_s, sampled_s(20, speed, good_s[-1])), seed, jitter_s))
    assert fault.cause == "wrong_rate"
    assert 4 * RATE_HZ < timeline.vouched <= 5 * RATE_HZ


@pytest.mark.parametrize("speed", [0.95, 1.05])
def test_a_small_change_of_rate_passes_for_half_a_second_at_most(speed):
    good_s = sampled_s(25)
    timeline, _, fault = play(delayed(np.append(good_s, sampled_s(20, speed, good_s[-1])), 1))
    assert fault.cause == "wrong_rate"
    assert timeline.vouched <= 25.5 * RATE_HZ


@given(SEEDS, st.floats(0.04, 1.5), st.floats(0.05, 6))
def test_nothing_after_an_unreported_loss_is_joined_to_what_came_before(seed, lost_s, at_s):
    good_s = sampled_s(at_s)
    timeline, _, fault = play(delayed(np.append(good_s, sampled_s(20, 1, good_s[-1] + lost_s)), seed))
    assert fault is not None
    assert timeline.vouched <= len(good_s) * BLOCK
