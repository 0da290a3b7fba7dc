"""Mel-frequency cepstral coefficients. TSFEL takes them from the first 512 samples alone."""

from functools import lru_cache

import numpy as np

from edge_agent.features.rows import Features
from edge_agent.features.segments import Segments
from edge_agent.types import Floats

COEFFICIENTS = 12
FRAME = 512
BANDS = 40
PRE_EMPHASIS = 0.97
LIFTER = 22
EMPTY_BAND_POWER = float(np.finfo(np.float64).eps)

_ORDERS = np.arange(COEFFICIENTS)
_LIFT = 1 + LIFTER / 2 * np.sin(np.pi * _ORDERS / LIFTER)
_DCT = np.sqrt(2 / BANDS) * np.cos(np.pi / BANDS * np.outer(np.arange(BANDS) + 0.5, _ORDERS + 1))
_BELS_TO_CEPSTRUM = 20 * (_DCT - _DCT.mean(axis=1, keepdims=True)) * _LIFT
_OFFSET = 1e-8 * _LIFT


def mfcc(segments: Segments) -> Features:
    head = segments.samples[..., :FRAME]
    emphasised = head.copy()
    emphasised[..., 1:] -= PRE_EMPHASIS * head[..., :-1]
    power = np.abs(np.fft.rfft(emphasised, FRAME))
    power *= power
    bands = power.dot(_mel_filters(segments.sample_rate_hz))
    bands[bands == 0.0] = EMPTY_BAND_POWER
    bels = np.log10(bands)
    # A common level has no cepstrum; taking it out first keeps silence free of rounding noise.
    cepstrum: Floats = (bels - bels[..., :1]).dot(_BELS_TO_CEPSTRUM) - _OFFSET
    return cepstrum.T


@lru_cache(maxsize=16)
def _mel_filters(sample_rate_hz: float) -> Floats:
    """(bins, bands): triangles of equal area whose corners are evenly spaced in mel and lie on bins."""
    top_mel = 2595 * np.log10(1 + sample_rate_hz / 2 / 700)
    corners_hz = 700 * (10 ** (np.linspace(0, top_mel, BANDS + 2) / 2595) - 1)
    corners = np.floor((FRAME + 1) * corners_hz / sample_rate_hz)
    left, top, right = corners[:-2], corners[1:-1], corners[2:]
    bins = np.arange(FRAME // 2 + 1.0)[:, None]
    rising, falling = (bins - left) / np.maximum(top - left, 1), (right - bins) / np.maximum(right - top, 1)
    triangles = np.maximum(np.where(bins < top, rising, falling), 0)
    filters: Floats = triangles * (2 / FRAME / (corners_hz[2:] - corners_hz[:-2]))
    return filters
