from dataclasses import replace

import numpy as np
import pytest

from .streams import SHAPES, assert_found, chain, fine, idle, press, progressive, shear, single, twin

STEADY = np.full(30, 0.4)


def heights(**odd):
    values = np.ones(30)
    for name, height in odd.items():
        values[int(name.removeprefix("at"))] = height
    return values


RUNS = {
    "steady": {},
    "inverted": {"heights": -1},
    "noise-free": {"noise": 0},
    "short load": {"duty": 0.02, "rate": 20_000, "cycles_s": STEADY[:12]},
    "long load": {"duty": 0.7},
    "two strokes": {"cycles_s": STEADY[:2]},
    "10 a minute": {"cycles_s": np.full(8, 6.0), "rate": 1000},
    "1500 a minute at 1 kHz": {"cycles_s": np.full(40, 0.04), "rate": 1000, "duty": 0.6},
    "100 kHz": {"cycles_s": np.full(12, 0.06), "rate": 100_000},
    "stops": {"pauses_s": np.resize([0, 0, 0.1, 2.5, 0, 0.7, 0], 30) + (heights(at18=12) - 1)},
    "three times as fast": {"cycles_s": np.repeat([0.4, 0.13, 0.4], 12)},
    "four times as slow": {"cycles_s": np.repeat([0.4, 1.6, 0.4], 12)},
    "speeding up": {"cycles_s": np.geomspace(1.2, 0.1, 60)},
    "double and weak": {"heights": heights(at12=2, at13=0.33, at20=0.33, at21=2, at29=0.33)},
    "double and weak while learning": {"heights": heights(at0=0.33, at2=2, at4=0.33)},
    "lighter die": {"heights": np.repeat([1, 0.03], 15), "noise": 0.0001},
    "heavier die": {"heights": np.repeat([1, 30], 15)},
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("run", RUNS)
def test_one_stroke_a_cycle(shape, run):
    assert_found(press(shape, **{"cycles_s": STEADY} | RUNS[run]))


def reset_jumps(stream, _):
    jumps = np.zeros(len(stream.samples))
    jumps[stream.loads[:-1:3, 1] + 150] = np.resize([900, -300, -1400, 120], 10)
    return np.cumsum(jumps)


def spikes(stream, _):
    values = np.zeros(len(stream.samples))
    values[::911] = np.resize([1500, -1500], len(values[::911]))
    return values


@pytest.mark.parametrize("shape", [fine, shear, twin])
@pytest.mark.parametrize(
    "disturbance",
    [reset_jumps, spikes, lambda _, t: 1e5 + 100 * t, lambda _, t: 10 * np.sin(2 * np.pi * 50 * t)],
)
def test_amplifier_and_mains(shape, disturbance):
    stream = press(shape, STEADY)
    assert_found(stream.plus(disturbance(stream, np.arange(len(stream.samples)) / stream.rate)))


@pytest.mark.parametrize("shape", [fine, shear])
def test_droop(shape):
    stream = press(shape, STEADY)
    leak = np.exp(-np.arange(16_000) / 3200) / 3200
    assert_found(stream.plus(-np.convolve(stream.samples[:, 0], leak)[: len(stream.samples)]))


@pytest.mark.parametrize("shape", [fine, shear, progressive])
def test_single_strokes(shape):
    assert_found(press(shape, STEADY[:4], pauses_s=[1, 12, 5, 35]))


@pytest.mark.parametrize(("old", "new"), [(fine, shear), (shear, fine), (single, twin), (twin, single)])
def test_a_die_of_another_shape(old, new):
    assert_found(chain(press(old, STEADY), idle(10), press(new, np.full(20, 0.5), heights=0.8)))


@pytest.mark.parametrize("dying", range(3))
def test_a_channel_dies(dying):
    stream = press(progressive, np.full(40, 0.4))
    stream.samples[16_000:, dying] = np.nan if dying else 0
    starts, stops = stream.windows(stream.strokes()).T
    assert len(starts) == 40
    assert ((starts < stream.loads.mean(axis=1)) & (stream.loads.mean(axis=1) < stops)).all()


def test_eight_channels_of_either_polarity():
    stream = press(fine, STEADY)
    gains = np.array([1, -1, 0.5, -0.2, 3, -3, 0, 0.01])
    assert_found(replace(stream, samples=stream.samples * gains))


def test_minutes_of_idle_come_first():
    assert_found(chain(idle(130, 1000), press(fine, STEADY, 1000)))


def test_windows_are_alike_and_have_idle_ends():
    stream = press(fine, np.full(100, 0.4))
    windows = stream.windows(assert_found(stream))
    assert np.ptp(np.diff(windows)) == 0
    assert np.ptp(windows - stream.loads, axis=0).max() <= 2
    assert np.abs(windows - stream.loads).min() > 0.15 * 360


IDLE = {
    "noise": lambda rng, t: 0 * t,
    "heavy-tailed noise": lambda rng, t: rng.standard_t(2.5, len(t)),
    "hum": lambda rng, t: 50 * np.sin(314.3 * t) + 15 * np.sin(3 * 314.3 * t),
    "wander": lambda rng, t: np.cumsum(rng.normal(0, 1, len(t))),
    "swell": lambda rng, t: 200 * np.sin(1.3 * t),
    "steps": lambda rng, t: np.cumsum(rng.normal(0, 300, len(t)) * (rng.random(len(t)) < 3e-4)),
    "drift and reset": lambda rng, t: t % 3.1 * 50,
    "spikes": lambda rng, t: 1500.0 * (rng.random(len(t)) < 2e-3),
    "a motor runs": lambda rng, t: rng.normal(0, 10, len(t)) * (t % 17 < 3),
}


@pytest.mark.parametrize("kind", IDLE)
def test_an_idle_press_makes_no_strokes(kind):
    stream = idle(60, 1000)
    assert stream.plus(IDLE[kind](np.random.default_rng(3), np.arange(60_000) / 1000)).strokes() == []


@pytest.mark.parametrize("gain", [0, 0.15, np.nan])
def test_nor_does_a_flat_or_flickering_converter(gain):
    stream = idle(20, 1000)
    assert replace(stream, samples=np.round(gain * stream.samples)).strokes() == []
