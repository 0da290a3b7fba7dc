"""Every feature against TSFEL itself."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.features import extract, feature_keys
from trainer.tsfel_check import disagreements, tsfel_features


def load(length):
    return 600 * np.exp(-(((np.arange(length) / length - 0.4) / 0.08) ** 2))


SIGNALS = {
    "stroke": lambda n, random: load(n) + random.normal(0, 2, n),
    "quantised stroke": lambda n, random: (load(n) + random.normal(0, 2, n)).round().astype(np.int16),
    "clipped stroke": lambda n, random: np.minimum(load(n) + random.normal(0, 2, n), 400),
    "noise": lambda n, random: random.normal(size=n),
    "noise on an offset": lambda n, random: 1e6 + random.normal(size=n),
    "three levels": lambda n, random: random.integers(-1, 2, n),
    "random walk": lambda n, random: random.normal(size=n).cumsum(),
    "sine": lambda n, random: np.sin(random.uniform(0.1, 3) * np.arange(n)),
    "whole periods": lambda n, random: np.sin(2 * np.pi * 3 * np.arange(n) / n),
    "alternating": lambda n, random: (-1.0) ** np.arange(n),
    "ramp": lambda n, random: np.arange(n),
    "step": lambda n, random: np.arange(n) > n // 3,
    "impulse": lambda n, random: np.arange(n) == random.integers(n),
    "constant": lambda n, random: np.full(n, 5.0),
    "constant whose mean rounds": lambda n, random: np.full(n, 0.1),
    "silence": lambda n, random: np.zeros(n),
}


def assert_agree(segments, sample_rate_hz):
    keys = feature_keys("combined", np.shape(segments)[1])
    assert disagreements(segments, sample_rate_hz, keys) == []


@pytest.mark.parametrize("length", [12, 21, 61, 62, 600, 1207, 1208, 4201])
def test_every_kind_of_signal_in_one_batch(length):
    random = np.random.default_rng(length)
    assert_agree([make(length, random) for make in SIGNALS.values()], 1000)


@pytest.mark.parametrize("kind", SIGNALS)
@pytest.mark.parametrize(("length", "sample_rate_hz"), [(13, 300), (209, 1650), (2000, 100_000)])
def test_every_kind_of_signal_alone(kind, length, sample_rate_hz):
    assert_agree([SIGNALS[kind](length, np.random.default_rng(0))], sample_rate_hz)


@pytest.mark.parametrize("length", [12_000, 99_991, 100_000])
def test_long_strokes(length):
    assert_agree([SIGNALS["stroke"](length, np.random.default_rng(0))], 100_000)


@pytest.mark.parametrize("amplitude", [1e-60, 1e-30, 1e-12, 1e12, 1e30, 1e60])
def test_tiny_and_huge_amplitudes(amplitude):
    random = np.random.default_rng(0)
    assert_agree([amplitude * SIGNALS[kind](901, random) for kind in ("stroke", "noise")], 10_000)


@given(
    st.sampled_from(list(SIGNALS)), st.integers(12, 5000), st.floats(300, 100_000), st.integers(0, 2**32 - 1)
)
def test_any_length_and_rate(kind, length, sample_rate_hz, seed):
    assert_agree([SIGNALS[kind](length, np.random.default_rng(seed))], sample_rate_hz)


@given(st.lists(st.integers(-3, 3), min_size=12, max_size=80))
def test_ties_and_plateaus(samples):
    assert_agree([samples], 300)


@pytest.mark.parametrize("length", [12, 45, 61, 62, 500])
@pytest.mark.parametrize("sample_rate_hz", [3, 62.5, 300, 1000, 9999.87, 12_345, 100_000, 1e9])
def test_extract_gives_tsfels_columns_in_tsfels_order(length, sample_rate_hz):
    signal = np.random.default_rng(0).normal(size=length)
    ours, theirs = extract(signal, sample_rate_hz), tsfel_features(signal, sample_rate_hz)
    assert list(ours) == list(theirs)
    assert ours == pytest.approx(theirs, rel=1e-6, abs=0)
    assert (len(ours) == 156) == (length >= 62)


OUTSIDE = {
    "fine": (lambda data: np.load(data / "synthetic-lives/fine/train/life-1.npy")[::700], 1000),
    "shear": (lambda data: np.load(data / "synthetic-lives/shear/train/life-1.npy")[::800], 10_000),
    "profiles": (lambda data: np.loadtxt(data / "measured/profiles.csv", delimiter=",")[::90], 1000),
    "cold former": (lambda data: np.load(data / "measured/cold-former-punch.npy")[:3001].T, 1650),
    "milling": (lambda data: np.load(data / "milling-wear/W1.npy")[7], 300),
}


@pytest.mark.parametrize("name", OUTSIDE)
def test_outside_data_raw_drift_corrected_and_cut(outside_data, name):
    read, sample_rate_hz = OUTSIDE[name]
    raw = read(outside_data)
    length = raw.shape[1]
    corrected = raw - np.linspace(raw[:, 0], raw[:, -1], length, axis=1, dtype=np.float64)
    for segments in (raw, corrected, raw[:, :37], corrected[:, length // 3 : length // 2]):
        assert_agree(segments, sample_rate_hz)
