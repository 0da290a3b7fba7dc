"""Which features exist, which function makes each, and what TSFEL calls it.

A key is TSFEL's name, except where that holds a frequency: a spectrogram key ends in its share of the sample
rate (`_3/62`), and a wavelet key in its scale (`_scale3`).
"""

from collections.abc import Callable, Mapping
from functools import cache
from types import MappingProxyType
from typing import NamedTuple

from edge_agent.errors import InputError
from edge_agent.features import lpcc, mfcc, power, spectral, statistical, temporal, wavelets
from edge_agent.features.autocorrelation import autocorrelation
from edge_agent.features.limits import MIN_SAMPLES, check_length, checked_rate
from edge_agent.features.rows import Features
from edge_agent.features.segments import Segments

TEMPLATES = ("statistical", "temporal", "spectral", "combined")


class Group(NamedTuple):
    """Features that one function returns together, in the order of the keys."""

    function: Callable[[Segments], Features]
    keys: tuple[str, ...]


def _group(function: Callable[[Segments], Features], *keys: str) -> Group:
    return Group(function, keys)


def _numbered(name: str, number: int) -> list[str]:
    return [f"{name}_{index}" for index in range(number)]


def _spectrogram_bins(frame: int) -> dict[str, tuple[int, int]]:
    return {
        f"Spectrogram mean coefficient_{index}/{frame}": (index, frame) for index in range(frame // 2 + 1)
    }


_SPECTROGRAM_BINS = {
    key: place
    for frame in range(MIN_SAMPLES, power.FULL_FRAME + 1, 2)
    for key, place in _spectrogram_bins(frame).items()
}
_WAVELET_SCALES = {
    f"Wavelet {measure}_scale{scale}": scale
    for measure in ("absolute mean", "energy", "standard deviation", "variance")
    for scale in wavelets.SCALES
}
_LPCC_KEYS = _numbered("LPCC", lpcc.COEFFICIENTS)

ILL_CONDITIONED: Mapping[str, float] = MappingProxyType(dict.fromkeys(_LPCC_KEYS, 1e-2))
"""Relative tolerances of the features that TSFEL's own rounding dominates on ordinary strokes."""

_STATISTICAL = (
    _group(statistical.energy, "Absolute energy", "Average power", "Root mean square"),
    _group(statistical.mean, "Mean"),
    _group(statistical.spread, "Variance", "Standard deviation", "Mean absolute deviation"),
    _group(statistical.shape, "Skewness", "Kurtosis"),
    _group(
        statistical.order_statistics, "Min", "Max", "Peak to peak distance", "Median", "Interquartile range"
    ),
    _group(statistical.median_deviation, "Median absolute deviation"),
    _group(statistical.ecdf, *_numbered("ECDF", statistical.ECDF_POINTS)),
    _group(
        statistical.ecdf_percentiles, *_numbered("ECDF Percentile", 2), *_numbered("ECDF Percentile Count", 2)
    ),
    _group(statistical.entropy, "Entropy"),
    _group(statistical.histogram_mode, "Histogram mode"),
)
_TEMPORAL = (
    _group(temporal.area, "Area under the curve"),
    _group(temporal.centroid, "Centroid"),
    _group(temporal.slope, "Slope"),
    _group(temporal.step_sums, "Mean diff", "Mean absolute diff", "Sum absolute diff", "Signal distance"),
    _group(temporal.step_medians, "Median diff", "Median absolute diff"),
    _group(temporal.turning_points, "Positive turning points", "Negative turning points"),
    _group(temporal.zero_crossings, "Zero crossing rate"),
    _group(temporal.neighbourhood_peaks, "Neighbourhood peaks"),
    _group(autocorrelation, "Autocorrelation"),
)
_SPECTRAL = (
    _group(
        spectral.moments,
        *(f"Spectral {name}" for name in ("centroid", "spread", "skewness", "kurtosis", "slope")),
    ),
    _group(
        spectral.cumulative,
        "Median frequency",
        "Maximum frequency",
        "Spectral roll-on",
        "Spectral roll-off",
        "Spectral distance",
    ),
    _group(spectral.decrease, "Spectral decrease"),
    _group(spectral.neighbouring_bins, "Spectral variation", "Spectral positive turning points"),
    _group(spectral.human_range_energy, "Human range energy"),
    _group(spectral.entropy, "Spectral entropy"),
    _group(spectral.fundamental_frequency, "Fundamental frequency"),
    _group(power.periodogram, "Max power spectrum", "Power bandwidth"),
    _group(mfcc.mfcc, *_numbered("MFCC", mfcc.COEFFICIENTS)),
    _group(lpcc.lpcc, *_LPCC_KEYS),
    _group(wavelets.wavelets, *_WAVELET_SCALES, "Wavelet entropy"),
)
_KNOWN_KEYS = {key for group in _STATISTICAL + _TEMPORAL + _SPECTRAL for key in group.keys} | {
    *_SPECTROGRAM_BINS
}


def groups(template: str, frame: int) -> tuple[Group, ...]:
    """The length of a segment matters only through its spectrogram frame."""
    all_spectral = (*_SPECTRAL, _group(power.spectrogram_means, *_spectrogram_bins(frame)))
    domains = (_STATISTICAL, _TEMPORAL, all_spectral, _STATISTICAL + _TEMPORAL + all_spectral)
    return domains[TEMPLATES.index(template)]


def feature_keys(template: str, length: int) -> tuple[str, ...]:
    """The keys of a template for segments of this many samples; the same at every rate."""
    if template not in TEMPLATES:
        raise InputError(f"There is no feature template {template!r}; choose from {', '.join(TEMPLATES)}.")
    check_length(length)
    return _keys(template, power.frame_length(length))


@cache
def _keys(template: str, frame: int) -> tuple[str, ...]:
    return tuple(key for group in groups(template, frame) for key in group.keys)


def check_key(key: str) -> None:
    if key not in _KNOWN_KEYS:
        raise InputError(f"There is no feature with the key {key!r}.")


def tsfel_name(key: str, sample_rate_hz: float) -> str:
    """TSFEL's column name at this rate, without the `0_` prefix."""
    check_key(key)
    period_s = 1 / checked_rate(sample_rate_hz)
    # The order of operations decides how a frequency such as 15.625 Hz rounds.
    if key in _SPECTROGRAM_BINS:
        index, frame = _SPECTROGRAM_BINS[key]
        frequency_hz = index * (1 / (frame * period_s))
    elif key in _WAVELET_SCALES:
        frequency_hz = wavelets.CENTRE_FREQUENCY / _WAVELET_SCALES[key] / period_s
    else:
        return key
    return f"{key.partition('_')[0]}_{round(frequency_hz * 100) / 100}Hz"
