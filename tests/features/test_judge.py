"""The judge notices errors, and what it excuses is ill-conditioned in TSFEL itself."""

import numpy as np
import pytest

from edge_agent.errors import InputError
from edge_agent.features import ILL_CONDITIONED, compute, feature_keys
from trainer import tsfel_check
from trainer.tsfel_check import disagreements, tsfel_values

KEYS = feature_keys("combined", 600)


def stroke(length, seed):
    load = 600 * np.exp(-(((np.arange(length) / length - 0.4) / 0.08) ** 2))
    return load + np.random.default_rng(seed).normal(0, 2, length)


@pytest.mark.parametrize(("error", "excused"), [(2e-6, set(ILL_CONDITIONED)), (0.02, set()), (np.nan, set())])
def test_an_error_in_any_feature_is_reported(monkeypatch, error, excused):
    monkeypatch.setattr(tsfel_check, "compute", lambda *arguments: compute(*arguments) * (1 + error))
    segment = stroke(600, 0) - 80
    assert tsfel_values(segment, 1000, KEYS).all()
    reported = {line.partition(" of segment 0 is ")[0] for line in disagreements([segment], 1000, KEYS)}
    assert reported == set(KEYS) - excused


def test_one_ulp_moves_tsfels_own_value_of_every_ill_conditioned_feature():
    keys = list(ILL_CONDITIONED)
    segment = stroke(600, 0).round()
    # Puts the energy exactly between two float32 values, as whole-numbered samples often do.
    while segment.dot(segment) % (spacing := np.spacing(np.float32(segment.dot(segment)))) != spacing / 2:
        segment[np.flatnonzero(segment == 0)[0]] = 1
    smaller, larger = (tsfel_values(np.nextafter(segment, to), 1000, keys) for to in (0, 2 * segment))
    assert (np.abs(larger / smaller - 1) > 1e-6).all()


@pytest.mark.parametrize("length", [100, 600, 12_000])
def test_away_from_such_ties_they_agree_like_the_rest(length):
    keys, segment = list(ILL_CONDITIONED), stroke(length, 1)
    np.testing.assert_allclose(
        compute([segment], 1000, keys)[0], tsfel_values(segment, 1000, keys), rtol=1e-6
    )


def test_a_key_that_this_length_lacks_is_nan():
    values = tsfel_values(np.arange(40), 1000, ["Spectrogram mean coefficient_0/62", "Max"])
    np.testing.assert_array_equal(values, [np.nan, 39])


def test_tsfels_own_failure_is_an_input_error():
    with pytest.raises(InputError, match="TSFEL cannot"):
        tsfel_values(stroke(600, 0), 1, KEYS)
