"""The screen that skips lags must never skip the answer."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_agent.features import compute


@settings(max_examples=300)
@given(st.integers(700, 4000), st.floats(0.2, 200), st.floats(0, 1.2), st.floats(0, 1), st.integers(0, 999))
def test_the_lag_equals_that_of_the_definition(length, periods, noise, ripple, seed):
    random, index = np.random.default_rng(seed), np.arange(length)
    signal = np.sin(2 * np.pi * periods * index / length + random.uniform(0, 6))
    signal += noise * random.normal(size=length) + ripple * np.sin(random.uniform(0, 1) * index)
    centred = signal - signal.mean()
    covariance = np.correlate(centred, centred, "full")[length - 1 :] / (length - index)
    low = np.flatnonzero(covariance[: length // 3 + 1] < covariance[0] / np.e)
    np.testing.assert_equal(
        compute([signal], 1000, ["Autocorrelation"])[0, 0], low[0] if low.size else np.nan
    )
