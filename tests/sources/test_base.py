"""The shared base, with a driver that makes up both samples and time."""

import json
import threading
from itertools import chain, pairwise

import numpy as np
import pytest

from edge_agent.acquisition import DeviceFault, LiveSettings, LiveSource, Loss
from edge_agent.force.flaws import flaws
from edge_agent.types import Gap, Stroke
from tests.sources.bench import KN_PER_VOLT, Run
from tests.sources.fakes.press import VOLTS_PER_COUNT

BEGAN_S, BLOCK, RATE_HZ = 1e6, 200, 10_000


class Scripted(LiveSource):
    """Each script is a connection. After the last, the device waits to be stopped."""

    def __init__(self, tape, *scripts, **scale):
        channels = [
            {"name": name, "input": n, "kn_per_volt": KN_PER_VOLT} | scale for n, name in enumerate("ab")
        ]
        super().__init__(LiveSettings(kind="scripted", sample_rate_hz=RATE_HZ, channels=channels))
        self._volts, self._scripts, self.scans = tape.counts[:, :2] * VOLTS_PER_COUNT, iter(scripts), 0
        self.done, self.closed = threading.Event(), threading.Event()

    def now(self):
        return BEGAN_S + self.scans / RATE_HZ

    def stream(self):
        try:
            if script := next(self._scripts, None):
                yield from script(self)
            self.done.set()
            while not self.closed.wait(0.01):
                yield None
        except GeneratorExit:
            if self.done.is_set():
                self.closed.set()
            raise

    def play(self, seconds, change=lambda volts, _: volts, paced=True):
        taken = self.health().scans
        for sent in range(0, round(seconds * RATE_HZ), BLOCK):
            while paced and sent - (self.health().scans - taken) > 4 * RATE_HZ:
                self.closed.wait(0.001)
            rows = self.scans + np.arange(BLOCK)
            self.scans += BLOCK
            yield change(self._volts[rows % len(self._volts)], rows[:, None] / RATE_HZ)

    def fail(self, seconds, cause):
        self.scans += round(seconds * RATE_HZ)
        raise DeviceFault(cause, f"It is {cause}.")


def finished(source, observed_s, **start):
    with Run(source, now=source.now, **start) as run:
        run.wait(lambda: source.done.is_set() and source.health().scans >= (observed_s - 0.05) * RATE_HZ)
    return run


def test_strokes_are_scaled_and_the_device_is_closed_at_the_end(tape):
    source = Scripted(tape, lambda s: s.play(3, lambda volts, _: volts / -2), polarity=-1, calibration=2)
    run = finished(source, 3)
    assert len(run.whole_strokes()) >= 28
    assert all(map(tape.holds, run.whole_strokes()))
    assert np.diff([stroke.time_s for stroke in run.whole_strokes()]) == pytest.approx(0.1, abs=0.002)
    assert not run.gaps
    assert source.closed.wait(30)


def test_a_loss_is_a_gap_of_its_own_length_and_flags_the_stroke_that_it_cuts(tape):
    def script(source):
        yield from source.play(3.02)
        source.scans += 30
        yield Loss("garbled", 30)
        yield from source.play(1)

    run = finished(source := Scripted(tape, script), 4)
    (gap,) = run.gaps
    assert (gap.cause, gap.time_s - BEGAN_S, gap.duration_s) == (
        "garbled",
        pytest.approx(3.02),
        pytest.approx(0.003),
    )
    across = [e for e in run.events if isinstance(e, Stroke) and e.time_s < gap.time_s][-1]
    assert flaws(across.samples, source.signal) == ("missing_samples",)
    assert all(map(tape.holds, run.whole_strokes()))
    assert source.health().gaps == {"garbled": 1}


def test_a_stroke_that_loses_only_its_idle_margin_to_a_long_gap_is_flagged_too(tape):
    def script(source):
        yield from source.play(1.5)
        faults.append(None)
        run.wait(lambda: len(run.gaps) >= len(faults) - 2)
        source.fail(2.0034, "unplugged")  # so that each gap begins and ends at another point of the cycle

    source, faults = Scripted(tape, lambda s: chain(s.play(2), script(s)), *[script] * 29), []
    run = Run(source, now=source.now)
    with run:
        run.wait(source.done.is_set)
    lengths = [stroke.samples.shape[1] for stroke in run.whole_strokes()]
    assert len(lengths) > 250
    assert min(lengths) > 0.97 * np.median(lengths)


def test_what_lay_in_a_buffer_before_the_connection_is_dropped(tape):
    def script(source):
        yield np.full((5000, 2), 3.0)
        yield from source.play(3)

    source = Scripted(tape, script)
    finished(source, 3)
    assert source.health().scans <= 3 * RATE_HZ


def test_what_came_just_before_a_fault_is_dropped(tape):
    def script(source):
        yield from source.play(3)
        yield from source.play(0.02, lambda volts, _: volts + 3)
        source.fail(0.5, "misaligned")

    run = finished(Scripted(tape, script, lambda s: s.play(2)), 4.9)
    assert [gap.cause for gap in run.gaps] == ["misaligned"]
    assert run.gaps[0].time_s <= BEGAN_S + 3
    assert all(map(tape.holds, run.whole_strokes()))


def test_a_long_outage_is_reported_while_it_lasts_in_parts_that_add_up(tape):
    def absent(source):
        run.wait(lambda: len(run.gaps) == source.scans // (12 * RATE_HZ))
        source.fail(12, "unplugged")

    source = Scripted(tape, absent, absent, lambda s: s.play(2))
    run = Run(source, now=source.now)
    with run:
        run.wait_for_strokes()
    assert [gap.duration_s for gap in run.gaps] == pytest.approx([12, 12, 0], abs=0.001)
    assert all(a.time_s + a.duration_s == pytest.approx(b.time_s) for a, b in pairwise(run.gaps))


def test_an_outage_that_was_open_at_a_restart_is_added_to_the_downtime(tape):
    source = Scripted(tape, lambda s: s.fail(6, "unplugged"))
    with Run(source, now=source.now) as first:
        first.wait(lambda: first.gaps)
    run = finished(Scripted(tape), 0, position=first.position, downtime=Gap(BEGAN_S + 9, 2.0, "restart"))
    assert run.gaps == [Gap(BEGAN_S + 6, 5.0, "restart")]


def test_a_stalled_pipeline_does_not_hold_up_the_device_and_makes_one_gap(tape):
    def script(source):
        yield from source.play(3)
        run.wait(lambda: run.events)
        yield from source.play(30, paced=False)
        run.taking.set()
        run.wait(lambda: source.health().scans >= 10 * RATE_HZ)
        yield from source.play(2, paced=False)

    source = Scripted(tape, script)
    run = Run(source, now=source.now)
    run.taking.clear()
    with run:
        run.wait(lambda: run.events and run.events[-1].time_s > BEGAN_S + 34.5)
    assert {gap.cause for gap in run.gaps} == {"queue_overflow"}
    assert sum(gap.duration_s for gap in run.gaps) == pytest.approx(21.5, abs=1.6)
    assert len(run.gaps) == 1
    assert all(map(tape.holds, run.whole_strokes()))


def test_the_detector_keeps_what_it_learned_across_a_restart(tape):
    def two_strokes(volts, time_s):
        return np.where((time_s > 1) & (time_s < 1.2), volts, 0)

    position = json.loads(json.dumps(finished(Scripted(tape, lambda s: s.play(3)), 3).position))
    for given, found in ((None, 0), (position, 2)):
        assert (
            len(finished(Scripted(tape, lambda s: s.play(2, two_strokes)), 2, position=given).events) == found
        )


def test_a_defect_in_a_driver_ends_the_source(tape):
    with Run(Scripted(tape, lambda _: 1 / 0)) as run, pytest.raises(ZeroDivisionError):
        run.wait(lambda: False)


def test_a_hung_driver_shows_as_stalled_and_does_not_keep_the_source_from_stopping(tape):
    released = threading.Event()
    with Run(source := Scripted(tape, lambda _: [released.wait()] * 0)) as run:
        run.wait(lambda: source.stalled_s() > 0.3)
    released.set()


def test_endless_losses_are_one_fault(tape):
    source = Scripted(tape, lambda _: [Loss("garbled", 1)] * 100)
    with Run(source, now=source.now) as run:
        assert "all the time" in run.wait_for_fault("garbled")


NOISE = np.random.default_rng(1).normal(0, 0.005, BLOCK)


@pytest.mark.parametrize(
    ("second_channel", "seconds", "found"),
    [
        (lambda volts, time_s: volts, 31, []),
        (lambda volts, time_s: volts + 2 * (time_s > 15), 31, []),
        (lambda volts, time_s: volts + 0.004 * time_s, 31, ["drift"]),
        (lambda volts, time_s: np.minimum(6 * volts, 10), 4, ["saturated"]),
        (lambda volts, time_s: NOISE, 4, ["dead"]),
        (lambda volts, time_s: 0 * volts, 4, ["dead"]),
    ],
    ids=["sound", "reset", "drift", "saturated", "cut_cable", "no_power"],
)
def test_sensor_health(tape, second_channel, seconds, found):
    def change(volts, time_s):
        return np.column_stack([volts[:, 0], second_channel(volts[:, 1], time_s[:, 0])])

    run = finished(source := Scripted(tape, lambda s: s.play(seconds, change)), seconds)
    health = source.health()
    assert [[finding.kind for finding in channel.findings] for channel in health.channels] == [[], found]
    assert ("clipped" in flaws(run.whole_strokes()[-1].samples, source.signal)) == (found == ["saturated"])


def test_a_press_at_rest_is_healthy_but_a_signal_without_noise_is_dead(tape):
    source = Scripted(tape, lambda s: s.play(12, lambda *_: np.column_stack([NOISE, 0 * NOISE])))
    finished(source, 12)
    assert [len(channel.findings) for channel in source.health().channels] == [0, 1]


def test_no_channel_is_dead_for_a_press_that_stops_or_starts(tape):
    kinds = set()

    def script(source):
        for second in range(24):
            running = 2 <= second < 6 or second >= 20
            yield from source.play(
                1, lambda volts, _, on=running: volts if on else np.column_stack([NOISE, NOISE])
            )
            run.wait(lambda at=second: at < 2 or source.health().scans >= (at + 0.9) * RATE_HZ)
            kinds.update(finding.kind for channel in source.health().channels for finding in channel.findings)

    source = Scripted(tape, script)
    run = Run(source, now=source.now)
    with run:
        run.wait(source.done.is_set)
    assert not kinds
