"""TSFEL as the judge of the agent's own features."""

import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import tsfel
from numpy.typing import ArrayLike

from edge_agent.errors import InputError
from edge_agent.features import ILL_CONDITIONED, compute, feature_keys, tsfel_name
from edge_agent.types import Floats

TOLERANCE = 1e-6
ROUNDING = 1e-13  # of the terms of a sum that cancels


@cache
def _config() -> Any:
    return tsfel.get_features_by_domain(["statistical", "temporal", "spectral"])


def tsfel_features(segment: ArrayLike, sample_rate_hz: float) -> dict[str, float]:
    """Every column that TSFEL gives, by its name without the `0_` prefix."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        try:
            table = tsfel.time_series_features_extractor(
                _config(), np.asarray(segment, np.float64), fs=sample_rate_hz, verbose=0
            )
        except ValueError as error:
            raise InputError(f"TSFEL cannot compute the features of this segment: {error}") from error
    values = table.to_numpy(np.float64, na_value=np.nan)[0].tolist()
    return {name.removeprefix("0_"): value for name, value in zip(table.columns, values, strict=True)}


def tsfel_values(segment: ArrayLike, sample_rate_hz: float, keys: Sequence[str]) -> Floats:
    """TSFEL's value of each key for a 1-D segment, or NaN where it has none."""
    by_name = tsfel_features(segment, sample_rate_hz)
    present = set(feature_keys("combined", np.size(segment)))
    names = [tsfel_name(key, sample_rate_hz) for key in keys]
    return np.array(
        [by_name[name] if key in present else np.nan for key, name in zip(keys, names, strict=True)]
    )


def disagreements(segments: ArrayLike, sample_rate_hz: float, keys: Sequence[str]) -> list[str]:
    """One line for each value of a (batch, samples) array that differs from TSFEL's; empty if all agree."""
    computed = compute(segments, sample_rate_hz, keys)
    tolerances = [ILL_CONDITIONED.get(key, TOLERANCE) for key in keys]
    lines = []
    for row, (segment, ours) in enumerate(zip(np.asarray(segments), computed, strict=True)):
        *theirs, spectral_kurtosis = tsfel_values(segment, sample_rate_hz, [*keys, "Spectral kurtosis"])
        floor_of = _rounding_floors(segment.astype(np.float64), sample_rate_hz, spectral_kurtosis)
        floors = [floor_of.get(key.partition("_")[0], 0.0) for key in keys]
        agree = np.isclose(ours, theirs, rtol=np.array(tolerances), atol=np.array(floors), equal_nan=True)
        lines += [
            f"{keys[index]} of segment {row} is {ours[index]:.9g}, but TSFEL gives {theirs[index]:.9g}"
            for index in np.flatnonzero(~agree).tolist()
        ]
    return lines


def _rounding_floors(segment: Floats, sample_rate_hz: float, spectral_kurtosis: float) -> dict[str, float]:
    """Absolute tolerances of the features that can cancel to 0, where only rounding noise is left."""
    peak, length = float(np.abs(segment).max()), len(segment)
    return {
        "Skewness": ROUNDING,
        "Kurtosis": ROUNDING,
        "Spectral skewness": ROUNDING * spectral_kurtosis**0.5,
        "Spectral variation": ROUNDING,
        "LPCC": ROUNDING,
        "Spectral slope": ROUNDING / (length * sample_rate_hz),
        "Spectral distance": ROUNDING * peak * length**2,
        "Slope": ROUNDING * peak / length,
        "Wavelet absolute mean": ROUNDING * peak,
        "Spectrogram mean coefficient": (ROUNDING * peak) ** 2 / sample_rate_hz,
    }
