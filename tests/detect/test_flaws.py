import numpy as np
import pytest

from edge_agent.force.flaws import flaws
from edge_agent.types import Signal

from .streams import fine, hump, press, shear, single, three_peaks

ONE = Signal(1000, ("force",))


def stroke(shape=fine, noise=0.002, rate=2000):
    return press(shape, [0.4], rate, noise=noise).samples.T


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_missing_samples(value):
    samples = stroke()
    samples[0, 300] = value
    assert flaws(samples, ONE) == ("missing_samples",)
    samples[samples > 400] = 400
    samples[0, 300] = value
    assert flaws(samples, ONE) == ("missing_samples", "clipped")


def test_nothing_but_missing_samples():
    assert flaws(np.full((1, 50), np.nan), ONE) == ("missing_samples",)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_known_range_decides_for_each_channel(sign):
    samples = sign * np.minimum(np.concatenate([stroke(), stroke()]), 400)
    assert flaws(samples, Signal(1000, ("a", "b"), full_scale=(900, 400.01))) == ("clipped",)
    assert flaws(samples, Signal(1000, ("a", "b"), full_scale=(900, 900))) == ()


@pytest.mark.parametrize("shape", [fine, shear, single, three_peaks])
@pytest.mark.parametrize("noise", [0, 0.002])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_flat_top_or_bottom(shape, noise, sign):
    assert flaws(sign * np.minimum(stroke(shape, noise), 440), ONE) == ("clipped",)


@pytest.mark.parametrize("rate", [300, 2000, 100_000])
@pytest.mark.parametrize("store", [np.float64, np.float32, np.float16, np.round, lambda x: np.round(x / 8)])
@pytest.mark.parametrize("shape", [fine, single, three_peaks, lambda phase: np.tanh(30 * hump(phase, 0, 1))])
def test_smooth_curves_are_not_clipped(shape, store, rate):
    assert flaws(store(stroke(shape, 0, rate)), ONE) == ()


def rows_of(outside_data, pattern):
    paths = sorted(outside_data.glob(pattern))
    return np.concatenate([np.loadtxt(p, delimiter=",") if p.suffix == ".csv" else np.load(p) for p in paths])


STROKES = [
    "measured/profiles.csv",
    "synthetic-lives/fine/t[er][sa]*/*.npy",
    "synthetic-lives/shear/t[er][sa]*/*.npy",
]


@pytest.mark.parametrize("pattern", [*STROKES, "milling-wear/*.npy"])
def test_no_outside_row_is_flawed(outside_data, pattern):
    rows = rows_of(outside_data, pattern).astype(np.float32)
    assert not any(flaws(np.atleast_2d(row), ONE) for row in rows)


@pytest.mark.parametrize("pattern", STROKES)
@pytest.mark.parametrize("share", [0.8, 0.88, 0.95])
def test_outside_rows_cut_by_a_rail_are_caught(outside_data, pattern, share):
    rows = rows_of(outside_data, pattern).astype(float)
    rows = rows[:: len(rows) // 400]
    caught = [flaws(np.minimum(row, round(share * row.max()))[None], ONE) == ("clipped",) for row in rows]
    assert all(caught)
