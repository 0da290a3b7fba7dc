import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trainer.inspections import Inspections
from trainer.stations import StationLife
from trainer.study import scoring
from trainer.study.grid import ESTIMATORS


def life_of(inspections, numbers=range(1, 202)):
    at, wear = np.array(inspections, dtype=float).reshape(-1, 2).T
    return StationLife("life", (), np.array(numbers), at, wear)


def on_a_line(values):
    return np.column_stack([values, np.zeros(len(values))])


def test_the_distance_restarts_at_an_inspection_and_joins_on():
    out_and_back = on_a_line([0, 1, 2, 3, 2, 1, 0])
    joined = scoring.joined_estimators(out_and_back, np.arange(1, 8), np.array([0, 3, 6]))
    assert joined[:, 0].tolist() == joined[:, 1].tolist() == [0, 1, 2, 3, 4, 5, 6]


def test_points_that_follow_the_wear_have_no_error_where_the_line_has_a_known_one():
    life = life_of([(1, 20), (101, 40), (201, 120)])
    wear = np.interp(life.numbers, life.inspected_at, life.inspected_wear)
    curve = scoring.paper_curves(life, on_a_line(wear / 7), ["distance"])["distance"]
    assert curve.values == pytest.approx(wear) and curve.rmse == pytest.approx(0, abs=1e-9)
    assert scoring.linear_curve(life).rmse == pytest.approx(30 / np.sqrt(3), rel=0.01)


def test_only_strokes_between_inspections_are_scored_and_repeated_readings_are_averaged():
    curve = scoring.linear_curve(life_of([(50, 18), (50, 22), (150, 80)]))
    assert curve.strokes[[0, -1]].tolist() == [50, 150] and curve.values[[0, -1]].tolist() == [20, 80]


@pytest.mark.parametrize("inspections", [[], [(201, 90)], [(201, 90), (205, 91)]])
def test_without_an_interval_between_inspections_there_is_an_index_and_no_error(inspections):
    life = life_of(inspections)
    assert scoring.linear_curve(life) is None
    curve = scoring.paper_curves(life, on_a_line(life.numbers), ["combined"])["combined"]
    assert curve.rmse is None and curve.values[-1] == pytest.approx(100, rel=0.02)


@given(st.integers(0, 1000), st.floats(1e-3, 1e3))
def test_the_papers_scoring_spans_the_inspections_whatever_the_scale_of_the_points(seed, gain):
    random = np.random.default_rng(seed)
    numbers = random.integers(1, 4, 80).cumsum()
    life = life_of([(1, 20), (numbers[30], 95), (numbers[-1], 90)], numbers)
    points = random.normal(size=(80, 2))
    plain, scaled = (scoring.paper_curves(life, each, ESTIMATORS) for each in (points, points * gain + 3))
    for name in ESTIMATORS:
        assert (plain[name].values[0], plain[name].values.max()) == pytest.approx((20, 95))
        assert scaled[name].rmse == pytest.approx(plain[name].rmse)


def test_the_causal_scale_is_that_of_the_other_lives():
    other, life = life_of([(1, 20), (201, 220)]), life_of([(1, 20), (201, 100)])
    plain = np.repeat(np.arange(201.0)[:, None], 3, axis=1)
    curve = scoring.causal_curves(life, plain / 2, [other], [plain], ["change"])["change"]
    assert curve.values[-1] == pytest.approx(120) and curve.rmse == pytest.approx(20 / np.sqrt(2))


def test_lives_without_wear_still_have_a_counter():
    unworn = life_of([(1, 0), (201, 0)])
    curves = scoring.counter_curves(life_of([(201, 8)]), [unworn], Inspections("pct", "worn_area", ()))
    assert {kind: curve.rmse for kind, curve in curves.items()} == {"straight line": 8}
