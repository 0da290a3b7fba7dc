import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.force.align import place, profile, resample
from edge_agent.force.clean import clean
from edge_agent.force.engineered import engineered_features, measure_forces
from edge_agent.force.phases import FINE_BLANKING, SHEAR_BLANKING
from edge_agent.force.template import learn_template
from edge_agent.types import Signal
from tests.core.press import life


def bell(at, centre, spread):
    return np.exp(-0.5 * ((at - centre) / spread) ** 2)


def curve(shift=0.0, stretch=1.0, length=600):
    at = (np.arange(length) - shift) / stretch
    return 100 * bell(at, 200, 20) - 15 * bell(at, 400, 12)


@given(st.floats(-1e4, 1e4), st.floats(-5, 5), st.sampled_from([1, -1]))
def test_cleaning_removes_offset_tilt_and_polarity(offset, slope, sign):
    dirty = sign * curve() + offset + slope * np.arange(600)
    np.testing.assert_allclose(clean(dirty[None])[0], curve(), atol=1e-6)


def test_a_batch_is_cleaned_like_its_strokes():
    batch = np.random.default_rng(0).normal(size=(5, 2, 600)) + np.array([curve(), -curve()])
    np.testing.assert_array_equal(clean(batch), [clean(stroke) for stroke in batch])


@given(st.floats(-30, 30), st.floats(0.7, 1.4))
def test_alignment_undoes_shift_and_speed_to_a_fraction_of_a_sample(shift, stretch):
    template = learn_template([curve()] * 5)
    moved = curve(shift, stretch, 800)
    origin, unit = place(curve(), template)
    np.testing.assert_allclose(place(moved, template), (shift + stretch * origin, stretch * unit), atol=0.05)
    aligned = [profile(each, place(each, template), template.span, 128) for each in (curve(), moved)]
    np.testing.assert_allclose(*aligned, atol=0.4)  # of a peak of 100


def test_resampling_keeps_the_level_and_damps_what_the_lower_rate_cannot_carry():
    ripple = 5 + np.sin(2 * np.pi * np.arange(1000) / 5)
    np.testing.assert_allclose(resample(ripple, -0.5, 999.5, 100), 5, atol=1e-9)


@pytest.mark.parametrize(("process", "names"), [("fine", FINE_BLANKING), ("shear", SHEAR_BLANKING)])
def test_phases_tile_the_stroke_and_hold_its_peak_and_its_pull(process, names):
    curves = [clean(stroke.samples)[0] for stroke in life(process=process)[1][:20]]
    template = learn_template(curves)
    assert tuple(template.phases) == names
    edges = [edge for span in template.phases.values() for edge in span]
    assert (edges[0], edges[-1]) == template.span
    assert edges[1:-1:2] == edges[2::2]
    parts = [profile(curves[0], place(curves[0], template), span, 50) for span in template.phases.values()]
    assert names[np.argmax([part.max() for part in parts])] in ("blanking", "punch")
    assert np.argmin([part.mean() for part in parts]) == len(names) - 1


@pytest.mark.parametrize(
    ("file", "names"), [("fine/train/life-1.npy", FINE_BLANKING), ("shear/train/life-1.npy", SHEAR_BLANKING)]
)
def test_phases_of_outside_lives(outside_data, file, names):
    rows = np.load(outside_data / "synthetic-lives" / file)[:20].astype(float)
    assert tuple(learn_template(list(clean(rows))).phases) == names


def test_a_single_hump_has_no_phases_and_noise_has_no_template():
    assert learn_template([100 * bell(np.arange(300), 150, 20)] * 5).phases == {}
    assert learn_template(list(clean(np.random.default_rng(0).normal(size=(20, 300))))) is None
    assert learn_template([np.zeros(300)] * 20) is None


def test_the_engineered_features_of_a_known_curve():
    curves = [curve() + 20 * bell(np.arange(600), 110, 8)] * 5
    found = engineered_features(curves[0], 7, learn_template(curves), 1000)
    root = np.sqrt(2 * np.pi)
    assert found == pytest.approx(
        {
            "maximum": 100,
            "minimum": -15,
            "mean": root * (2000 - 180 + 160) / 600,
            "stroke": 7,
            "blanking_area": root * 2.0,
            "stripping_area": -root * 0.18,
        },
        rel=0.03,
    )


def test_the_force_is_that_of_the_summed_channels():
    force, channels = measure_forces(np.array([curve(), 0.5 * curve(100)]), Signal(1000, ("a", "b"), "kN"))
    assert (force.peak, force.unit) == (pytest.approx(100, abs=0.1), "kN")
    assert (channels["b"].peak, channels["b"].reverse) == pytest.approx((50, -7.5))
    assert channels["a"].work == pytest.approx(np.sqrt(2 * np.pi) * 2.0)
