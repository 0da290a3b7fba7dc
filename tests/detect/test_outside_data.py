import numpy as np
import pytest

from .streams import DRIFTS, GAPS, Stream, assert_found, joined

LOADS = {"profiles": (50, 124), "fine": (122, 615), "shear": (130, 450)}  # in samples of a row
RATES_HZ = {"profiles": 1000, "fine": 1000, "shear": 10_000}
STYLES = [
    (gaps, list(DRIFTS)[(row + seed) % len(DRIFTS)], seed)
    for row, gaps in enumerate(GAPS)
    for seed in range(3)
]


def rows_of(outside_data, kind):
    if kind == "profiles":
        return np.loadtxt(outside_data / "measured/profiles.csv", delimiter=",")
    return np.load(outside_data / f"synthetic-lives/{kind}/test/life-6.npy")


@pytest.mark.parametrize(("gaps", "drift", "seed"), STYLES)
def test_400_joined_profiles_give_400_strokes(outside_data, gaps, drift, seed):
    stream = joined(rows_of(outside_data, "profiles"), LOADS["profiles"], 1000, gaps, drift, seed)
    assert len(assert_found(stream)) == 400


@pytest.mark.parametrize("kind", ["fine", "shear"])
@pytest.mark.parametrize(("gaps", "drift", "seed"), STYLES)
def test_joined_synthetic_rows_give_a_stroke_each(outside_data, kind, gaps, drift, seed):
    rows = rows_of(outside_data, kind)[seed * 900 :][:80]
    assert_found(joined(rows, LOADS[kind], RATES_HZ[kind], gaps, drift, seed))


@pytest.mark.parametrize("kind", ["fine", "shear"])
def test_a_whole_life_keeps_its_window(outside_data, kind):
    stream = joined(rows_of(outside_data, kind), LOADS[kind], RATES_HZ[kind], "none", "none", 0)
    starts, stops = stream.windows(assert_found(stream))[1:].T
    assert np.ptp(stops - starts) < 0.05 * np.median(stops - starts)
    idle = np.minimum(stream.loads[1:, 0] - starts, stops - stream.loads[1:, 1])
    assert idle.min() > 0.1 * np.diff(LOADS[kind])


@pytest.mark.parametrize("kind", LOADS)
@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_shortest_recordings(outside_data, kind, count):
    assert_found(joined(rows_of(outside_data, kind)[:count], LOADS[kind], RATES_HZ[kind], "none", "none", 0))


@pytest.mark.parametrize("fault", ["punch", "heavyoil"])
@pytest.mark.parametrize("channels", [[0, 1], [0], [1]])
@pytest.mark.parametrize("skipped_cycles", [0, 3])
def test_cold_former_gives_a_stroke_for_two_impacts(outside_data, fault, channels, skipped_cycles):
    samples = np.load(outside_data / f"measured/cold-former-{fault}.npy")[434 * skipped_cycles :, channels]
    strokes = Stream(samples, np.zeros((0, 2)), 1650).strokes()
    assert 75 <= len(strokes) + skipped_cycles <= 77
    assert np.median([stroke.period_s for stroke in strokes[1:]]) == pytest.approx(434 / 1650, rel=0.01)
