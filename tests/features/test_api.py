import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.errors import InputError
from edge_agent.features import MAX_SAMPLES, TEMPLATES, compute, extract, feature_keys, tsfel_name

KEYS = feature_keys("combined", 600)
WALKS = np.random.default_rng(0).normal(size=(120, 600)).cumsum(axis=1)


def test_the_three_domains_make_up_the_combined_template():
    *domains, combined = (feature_keys(template, 600) for template in TEMPLATES)
    assert [len(keys) for keys in domains] == [31, 14, 111]
    assert sum(domains, ()) == combined
    assert len(set(combined)) == 156


def test_keys_hold_no_rate_and_name_the_values_of_extract():
    assert not any("Hz" in key for key in KEYS)
    assert tsfel_name("Wavelet energy_scale2", 1000) == "Wavelet energy_125.0Hz"
    assert tsfel_name("Spectrogram mean coefficient_3/62", 1000) == "Spectrogram mean coefficient_48.39Hz"
    by_name = extract(WALKS[0], 1650)
    expected = [by_name[tsfel_name(key, 1650)] for key in KEYS]
    np.testing.assert_array_equal(compute(WALKS[:1], 1650, KEYS)[0], expected)


@pytest.mark.parametrize("length", [12, 600, 2500])
def test_a_batch_equals_one_at_a_time(length):
    batch = WALKS.reshape(-1)[: 2 * 2**15].reshape(2, -1)[:, : 13 * length].reshape(-1, length)
    keys = feature_keys("combined", length)
    alone = [compute(row[None], 1000, keys)[0] for row in batch]
    np.testing.assert_allclose(compute(batch, 1000, keys), alone, rtol=1e-8)


@given(st.lists(st.sampled_from(KEYS), max_size=8))
def test_any_keys_in_any_order(keys):
    everything = compute(WALKS[:3], 1000, KEYS)
    np.testing.assert_array_equal(compute(WALKS[:3], 1000, keys), everything[:, list(map(KEYS.index, keys))])


def test_statistical_keys_need_no_fft(monkeypatch):
    monkeypatch.delattr(np.fft, "rfft")
    assert np.isfinite(compute(WALKS, 1000, feature_keys("statistical", 600))).all()
    with pytest.raises(AttributeError):
        compute(WALKS, 1000, ["Spectral centroid"])


def test_a_key_that_this_length_lacks_is_nan():
    values = compute(WALKS[:2, :40], 1000, ["Spectrogram mean coefficient_3/62", "Max"])
    assert np.isnan(values[:, 0]).all()
    np.testing.assert_array_equal(values[:, 1], WALKS[:2, :40].max(axis=1))


def test_an_empty_batch_gives_no_rows():
    assert compute(np.empty((0, 600)), 1000, KEYS).shape == (0, 156)


@pytest.mark.parametrize("dtype", [np.int16, np.uint8, np.float16, np.float32, ">f8"])
def test_any_dtype_is_computed_in_float64(dtype):
    signal = np.random.default_rng(0).integers(0, 250, 400).astype(dtype)[::2]
    assert extract(signal, 1000) == extract(signal.tolist(), np.float32(1000))


def test_the_input_is_only_read():
    signal = WALKS[0].copy()
    signal.flags.writeable = False
    assert extract(signal, 1000)["Max"] == WALKS[0].max()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("amplitude", [0, 5e-324, 1e-160, 1e160, 1e306])
def test_extreme_amplitudes_neither_warn_nor_raise(amplitude):
    signal = amplitude * WALKS[:2].reshape(-1)
    assert extract(signal, 1000)["Min"] == signal.min()


def test_memory_does_not_grow_with_the_batch():
    batch = np.broadcast_to(WALKS[:20].reshape(-1).astype(np.int16), (150, 12_000))
    tracemalloc.start()
    compute(batch, 1000, KEYS)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < batch.size * 8 / 2


def test_only_numpy_is_imported():
    code = "import sys, edge_agent.features; sys.exit(bool({'scipy', 'pandas', 'pywt'} & {*sys.modules}))"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("signal", "cause"),
    [
        ([], "empty"),
        (np.ones(11), "too short"),
        (np.broadcast_to(1.0, MAX_SAMPLES + 1), "too long"),
        (np.ones((2, 50)), "1-D"),
        (3.0, "1-D"),
        ([[1, 2], [3]], "differ in length"),
        ([*range(20), np.nan], "NaN"),
        ([*range(20), -np.inf], "infinity"),
        (np.ones(50, complex), "real numbers"),
        (["1"] * 50, "real numbers"),
        (None, "real numbers"),
    ],
)
def test_a_bad_signal_is_refused(signal, cause):
    with pytest.raises(InputError, match=cause):
        extract(signal, 1000)


@pytest.mark.parametrize("sample_rate_hz", [0, -1, np.nan, np.inf, None, "1000", True])
def test_a_bad_rate_is_refused(sample_rate_hz):
    with pytest.raises(InputError, match="sample rate"):
        extract(WALKS[0], sample_rate_hz)
    with pytest.raises(InputError, match="sample rate"):
        compute(WALKS, sample_rate_hz, KEYS)


def test_names_collide_at_a_very_low_rate_but_keys_do_not():
    with pytest.raises(InputError, match="not distinct"):
        extract(WALKS[0], 1)
    assert np.isfinite(compute(WALKS[:1], 1, feature_keys("spectral", 600))).all()


def test_bad_keys_templates_and_batches_are_refused():
    with pytest.raises(InputError, match=r"125\.0Hz"):
        compute(WALKS, 1000, ["Wavelet energy_125.0Hz"])
    with pytest.raises(InputError, match="fractal"):
        feature_keys("fractal", 600)
    with pytest.raises(InputError, match="2-D"):
        compute(WALKS[0], 1000, KEYS)
    with pytest.raises(InputError, match="NaN"):
        compute(np.vstack([WALKS, np.full(600, np.nan)]), 1000, KEYS)
