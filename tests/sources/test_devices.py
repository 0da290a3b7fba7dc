"""Each source through its real client library against its fake. Scenarios are listed longest first."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest

from tests.sources.bench import KN_PER_VOLT, Fake, Run, Tape, make_source, steady_press
from tests.sources.fakes.labamp import RECONFIGURED, TIME_SKEW
from tests.sources.shop import LARGEST_JUMP_UM, running, train, unplug_and_plug, wait_for_strokes

SCENARIOS = []
KINDS = ("dataq", "labamp", "ni", "serial")
DIGITAL_CAM = {"input": 1, "digital": True}


def scenario(*variants):
    def register(function):
        for variant in variants or [None]:
            bound = partial(function, variant) if variant else function
            SCENARIOS.append(pytest.param(bound, id="-".join(filter(None, [function.__name__, variant]))))

    return register


@contextmanager
def reading(kind, folder, tape, table=None, **options):
    """At the end, every whole stroke must be a true piece of the press's signal."""
    with Fake(kind, folder, tape, **options) as fake:
        with Run(make_source(fake.table(**table or {}))) as run:
            yield fake, run
        assert run.whole_strokes()
        assert all(map(tape.holds, run.whole_strokes()))


@scenario()
def unplugging_under_the_agent_gives_a_gap_but_no_false_stroke_and_no_jump_in_wear(folder, _):
    """The short form of benchmarks/acquisition_unplug.py."""
    press = steady_press(sample_rate_hz=10_000, strokes_per_minute=600, life_strokes=1500)
    bundle, tape = train(folder, press), Tape(folder / "tape.npy", press)

    def run(kind):
        (folder / kind).mkdir()
        return unplug_and_plug(folder / kind, kind, tape, bundle, times=2)

    with ThreadPoolExecutor(len(KINDS)) as pool:
        for kind, found in zip(KINDS, pool.map(run, KINDS), strict=True):
            assert (found["unreported"], found["false"], found["lost"]) == ([], [], []), kind
            assert found["jump_um"] < LARGEST_JUMP_UM, kind


@scenario(*KINDS)
def a_wrong_rate_gives_no_stroke_whether_from_the_start_or_later(kind, folder, tape):
    with reading(kind, folder, tape, plugged=False) as (fake, run):
        run.wait_for_fault("unplugged")
        fake.run_at(0.9)
        fake.plug()
        assert "not 10000" in run.wait_for_fault("wrong_rate")
        assert not run.whole_strokes()
        fake.run_at(1)
        run.wait_for_strokes()
        assert run.gaps[0].cause == "unplugged"
        fake.run_at(1.5)
        run.wait_for_fault("wrong_rate")


@scenario("2108", "4108", "1100")
def dataq_recovers_from_lost_bytes_and_overflow(model, folder, tape):
    with reading("dataq", folder, tape, {"cam": DIGITAL_CAM}, model=model) as (fake, run):
        run.survives(lambda: fake.lose_bytes(1), "misaligned")
        run.survives(fake.overflow, "overflow")
        if model == "1100":
            assert fake.get("entries") == [0, 1]
        else:
            assert fake.get("entries") == [0, 1, 8]
            run.survives(lambda: fake.lose_bytes(2), "misaligned")


@scenario()
def labamp_recovers_from_the_faults_of_its_stream(folder, tape):
    with reading("labamp", folder, tape, {"cam": {"input": 3}}, nested=True) as (fake, run):
        run.survives(fake.overflow, "overflow")
        run.survives(fake.lose_frame, "samples_lost")
        run.survives(lambda: fake.lose_bytes(1), "garbled")
        run.survives(lambda: fake.event(RECONFIGURED), "reconfigured")


@scenario()
def labamp_gets_its_stream_back_after_a_pulled_cable(folder, tape):
    with reading("labamp", folder, tape) as (fake, run):
        run.wait_for_strokes()
        fake.event(TIME_SKEW)
        run.wait_for_strokes()
        assert not {gap.cause for gap in run.gaps} & {"garbled", "device_error"}
        run.survives(lambda: (fake.pull_cable(), run.wait_for_fault("unplugged"), fake.plug()), "silence")
        assert len(fake.get("clients")) == 1


@scenario()
def ni_recovers_from_overflow_and_a_lost_server(folder, tape):
    with reading("ni", folder, tape, {"cam": {"input": 2}}) as (fake, run):
        run.survives(fake.overflow, "overflow")
        run.survives(fake.break_connection, "unplugged")
        assert len(fake.get("tasks")) == 1
        fake.process.send_signal(signal.SIGSTOP)
        run.wait_for_fault("unplugged")


@scenario("dataq", "ni", "serial")
def a_silent_device_is_started_again(kind, folder, tape):
    commands = ({"start_command": "go\n"}, {"waits_for": "go\n"}) if kind == "serial" else ({}, {})
    with reading(kind, folder, tape, commands[0], **commands[1]) as (fake, run):
        run.survives(fake.hang, "silence")
        assert next(gap for gap in run.gaps if gap.cause == "silence").duration_s >= 2


@scenario()
def serial_frames_lose_only_what_is_damaged(folder, tape):
    with reading("serial", folder, tape) as (fake, run):
        run.survives(lambda: fake.lose_bytes(1), "garbled")
        run.survives(lambda: fake.lose_bytes(8 * 100), "samples_lost")
        assert any(gap.duration_s == pytest.approx(0.01, abs=0.001) for gap in run.gaps)


@scenario()
def serial_lines_lose_only_what_is_damaged(folder, tape):
    with reading("serial", folder, tape, form="text") as (fake, run):
        run.survives(lambda: fake.lose_bytes(5000), "samples_lost", "garbled")


@scenario("dataq", "labamp", "ni")
def a_probe_measures_the_press_and_leaves_the_device_stopped(kind, folder, tape):
    with Fake(kind, folder, tape) as fake:
        source = make_source(fake.table())
        probes = (source.probe(seconds) for seconds in (4, 8, 16, 32))  # longer only on a busy machine
        probe = next(each for each in probes if each.health.channels and len(each.strokes) > 8)
        assert probe.health.measured_rate_hz == pytest.approx(10_000, rel=0.02)
        assert probe.strokes[-1].period_s == pytest.approx(0.1, rel=0.05)
        assert all(map(tape.holds, probe.strokes))
        first = probe.health.channels[0]
        assert first.noise_kn == pytest.approx(0.36, rel=0.25)
        assert first.range_share == pytest.approx(tape.counts[:, 0].max() / 32768, rel=0.05)
        assert not probe.health.fault and not any(each.findings for each in probe.health.channels)
        assert Run(source).wait(lambda: not fake.is_sampling())


@scenario()
def dataq_4108_takes_a_finer_range_and_a_shared_clock(folder, tape):
    channels = [
        {"name": f"c{n}", "input": n, "kn_per_volt": KN_PER_VOLT, "full_scale_volts": 5} for n in (0, 1)
    ]
    table = {"channels": channels, "shared_clock": True}
    with reading("dataq", folder, tape, table, model="4108", shared_clock=True) as (fake, run):
        run.wait_for_strokes()
        assert fake.get("entries") == [0x100, 0x101, 8]
        assert run.source.signal.full_scale == (250, 250)


@scenario()
def dataq_sees_swapped_channels_without_a_cam(folder, tape):
    with reading("dataq", folder, tape) as (fake, run):
        run.survives(lambda: fake.lose_bytes(2), "misaligned")


@scenario()
def dataq_bridges_a_pause_and_keeps_a_second_reader_out(folder, tape):
    with reading("dataq", folder, tape) as (fake, run):
        run.wait_for_strokes()
        fake.process.send_signal(signal.SIGSTOP)
        time.sleep(0.4)
        fake.process.send_signal(signal.SIGCONT)
        run.wait_for_strokes(12)
        with Run(make_source(fake.table())) as second:
            assert "in use" in second.wait_for_fault("busy")


@scenario()
def the_agent_gives_the_device_back_when_it_is_ended(folder, tape):
    with Fake("labamp", folder, tape) as fake:
        with running(folder, fake) as (_, mes):
            wait_for_strokes(mes, 1)
        assert not fake.is_sampling()


@scenario()
def a_device_that_does_not_fit_the_config_says_why(folder, tape):
    cases = [
        ("dataq", {"model": "1100"}, {"sample_rate_hz": 30_000}, "wrong_setup", "at most 20000"),
        ("dataq", {"model": "2008"}, {}, "wrong_device", "'2008'"),
        (
            "labamp",
            {},
            {"channels": [{"name": "a", "input": 1, "range_kn": 100}]},
            "wrong_setup",
            "range_kn = 500",
        ),
        ("ni", {}, {"sample_rate_hz": 30_000}, "wrong_rate", "sample_rate_hz = 30303"),
        ("ni", {}, {"device": "Dev2"}, "unplugged", "-200220"),
        ("serial", {}, {"frame": {"sync": "C0DE", "fields": ["int16", "int16"]}}, "garbled", "source.baud"),
    ]
    for number, (kind, options, table, cause, words) in enumerate(cases):
        (folder / str(number)).mkdir()
        with (
            Fake(kind, folder / str(number), tape, **options) as fake,
            Run(make_source(fake.table(**table))) as run,
        ):
            assert words in run.wait_for_fault(cause)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_device(scenario, outcomes):
    outcomes[scenario].result()
