import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from edge_agent.errors import InputError
from edge_agent.simulator import FAULTS, Disturbances, Life, PressSettings

both_processes = pytest.mark.parametrize("process", ["fine", "shear"])


def life(*disturbances, seed=0, **settings):
    return Life(PressSettings(disturbances=Disturbances.only(*disturbances), **settings), seed)


def rows(life, numbers=None):
    return np.array([stroke.samples for stroke in life.strokes(numbers)])


@both_processes
def test_wear_changes_the_shape_by_a_few_per_cent(process):
    tool = life(process=process)
    new, worn = rows(tool, [1, len(tool)])[:, 0]
    late = len(new) // 2
    assert 1.02 < worn.max() / new.max() < 1.06
    assert 1.04 < worn[late:].min() / new[late:].min() < 1.12
    rising = np.argmax(new > 0.6 * new.max())
    assert worn[rising] / worn.max() < new[rising] / new.max()
    fracture = [np.flatnonzero(force > 0.6 * force.max())[-1] for force in (new, worn)]
    assert fracture[1] > fracture[0]
    assert not new[:30].any() and not new[-30:].any()


def test_lives_scatter_and_have_three_stages():
    radii = [Life(PressSettings(life_strokes=1000), seed).truth.radius_um[:, 0] for seed in range(100)]
    assert 0.15 < np.std([np.log(len(radius)) for radius in radii]) < 0.25
    for radius in radii:
        assert radius[0] == 20 and 200 < radius[-1] < 230 and (np.diff(radius) > 0).all()
    growth = np.mean([[part[-1] - part[0] for part in np.array_split(r, 10)] for r in radii], axis=0)
    assert growth[0] > 3 * growth[4] < growth[9]


def test_the_wear_rate_scales_the_life():
    usual, slow, fast, none = (life(wear_rate=rate) for rate in (1, 0.5, 2, 0))
    assert (len(slow), len(fast)) == pytest.approx((2 * len(usual), len(usual) / 2), abs=4)
    assert len(none) == 3000 and (none.truth.radius_um == 20).all()


@pytest.mark.parametrize("name", [name for name in Disturbances.model_fields if name != "stops"])
def test_each_disturbance_acts_alone_and_none_acts_when_off(name):
    settings = {"wear_rate": 0, "life_strokes": 300, "run_strokes": 1500}
    assert np.ptp(rows(life(name, **settings), range(1, 1500, 7)), axis=0).max() > 1
    assert np.ptp(rows(life(**settings), range(1, 1500, 7)), axis=0).max() == 0


def test_coils_move_the_peak_more_than_wear_does():
    tool = life("coil_changes", process="shear", wear_rate=0, run_strokes=100_000)
    peaks = rows(tool, np.flatnonzero(np.diff(tool.truth.coil, prepend=0)) + 1).max(axis=(1, 2))
    assert 1.1 < peaks.max() / peaks.min() < 1.15


def test_a_stop_has_no_period_and_leaves_the_tool_cold():
    tool = life("stops", "warm_up")
    row = np.flatnonzero(tool.truth.stop_s)[-1]
    before, after, following = tool.strokes([row, row + 1, row + 2])
    assert after.time_s - before.time_s == pytest.approx(1.2 + tool.truth.stop_s[row], abs=0.001)
    assert (after.period_s, following.period_s) == (None, 1.2)
    assert tool.truth.cold[row] >= 0.3


@given(
    process=st.sampled_from(["fine", "shear"]),
    stations=st.integers(1, 8),
    seed=st.integers(0, 2**40),
    numbers=st.sets(st.integers(1, 40), min_size=1).map(sorted),
)
def test_a_stroke_is_the_same_whichever_others_are_rendered(process, stations, seed, numbers):
    settings = PressSettings(process=process, stations=stations, run_strokes=40, fault_rate=0.2)
    thinned = list(Life(settings, seed).strokes(numbers))
    whole = rows(Life(settings, seed))
    np.testing.assert_allclose([s.samples for s in thinned], whole[np.array(numbers) - 1], atol=1e-3)
    assert np.cumsum([stroke.elapsed for stroke in thinned]).tolist() == numbers


@pytest.mark.parametrize("first", [1, 120])
@both_processes
def test_the_stream_holds_the_same_strokes_with_one_cam_pulse_each(process, first):
    settings = PressSettings(process=process, life_strokes=300, stations=2, cam=True, sample_rate_hz=1000)
    tool = Life(settings, 1)
    blocks, strokes = list(tool.blocks(50.0, first)), list(tool.strokes(range(first, len(tool) + 1)))
    stream, cam = (np.concatenate([getattr(b, name) for b in blocks]) for name in ("samples", "cam"))
    starts = np.cumsum([0] + [len(block.samples) for block in blocks[:-1]])
    np.testing.assert_allclose([block.time_s for block in blocks], 50 + starts / 1000)
    assert (np.diff(cam) > 0).sum() == len(strokes)
    for stroke in strokes:
        start = starts[1] + round((stroke.time_s - strokes[0].time_s) * 1000)
        np.testing.assert_array_equal(stream[start : start + tool.row_samples].T, stroke.samples)


@both_processes
def test_faults_fall_on_their_stroke_and_channel(process):
    faults = [
        {"kind": "double_sheet", "stroke": 2},
        {"kind": "empty", "stroke": 3},
        {"kind": "slug", "stroke": 4, "channel": 1},
        {"kind": "broken_punch", "stroke": 6, "channel": 1},
    ]
    force = rows(life(process=process, stations=2, wear_rate=0, run_strokes=9, faults=faults))
    peaks = force.max(axis=2) / force[0].max(axis=1)
    assert (peaks[1] > 1.6).all() and (peaks[2] < 0.05).all() and (peaks[5:, 1] < 0.7).all()
    assert (force[3, 1] - force[0, 1]).max() > 0.3 * force[0, 1].max()
    assert (force[3:, 0] == force[0, 0]).all() and (force[4] == force[0]).all()


def test_faults_come_at_their_rate_in_a_million_strokes():
    tool = Life(PressSettings(life_strokes=1_000_000, run_strokes=1_000_000, fault_rate=0.003), 0)
    counts = dict(zip(FAULTS, np.bincount(tool.truth.fault[:, 0], minlength=5), strict=True))
    assert [counts[kind] for kind in FAULTS[1:]] == pytest.approx([1000, 1000, 1000, 0], rel=0.12)
    assert 50 < tool.truth.coil[-1] < 85
    assert np.isfinite(rows(tool, [1, 1_000_000])).all()


@pytest.mark.parametrize(
    "settings",
    [{"strokes": 5}, {"wear_rate": 1e-6}, {"faults": [{"kind": "slug", "stroke": 1, "channel": 1}]}],
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(ValidationError):
        PressSettings(**settings)


@pytest.mark.parametrize("numbers", [[0], [2, 2], [10**6]])
def test_impossible_stroke_numbers_are_refused(numbers):
    with pytest.raises(InputError, match="must rise"):
        rows(life(), numbers)
