import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.wear import estimators


@given(st.integers(0, 1000))
def test_the_updates_equal_the_definitions(seed):
    points = np.random.default_rng(seed).normal(size=(60, 2)).cumsum(axis=0)
    distance = np.linalg.norm(points - points[0], axis=1)
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    change = np.cumsum([0, *(steps[max(0, i - 4) : i + 1].mean() for i in range(59))])
    variance = np.cumsum([distance[max(0, i - 19) : i + 1].var() for i in range(60)])
    state = estimators.EstimatorState()
    found = [estimators.update(state, point, 1) for point in points.tolist()]
    np.testing.assert_allclose(found, np.column_stack([distance, change, variance]), atol=1e-9)
    assert (len(state.changes), len(state.distances)) == (5, 20)


def test_a_hole_in_the_record_counts_at_the_recent_pace():
    state = estimators.EstimatorState()
    for stroke in range(10):
        estimators.update(state, [stroke * 2.0], 1)
    assert estimators.update(state, [218.0], 100)[:2] == (218, 218)


def test_the_combination_weighs_distance_and_change_alike():
    blend = estimators.blend("combined", (4.0, 1000.0, 7.0))
    assert blend.of((4.0, 0.0, 7.0)) == blend.of((0.0, 1000.0, 0.0)) == pytest.approx(50)
