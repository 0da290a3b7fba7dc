"""Linear-prediction cepstral coefficients.

TSFEL rounds the autocorrelation to float32 and then inverts its nearly singular Toeplitz matrix, so the
result hangs on the last bit of that rounding. Agreeing with it means rounding the same way.
"""

import numpy as np

from edge_agent.features.fourier import fast_length
from edge_agent.features.rows import Features, each_row, lag_products
from edge_agent.features.segments import Segments
from edge_agent.types import Floats

COEFFICIENTS = 12
SCIPY_USES_FFT_FROM_SAMPLES = 2381  # scipy.signal.choose_conv_method
FFT_ROUNDING = 1e-14  # of the energy

_ORDERS = np.arange(COEFFICIENTS - 1)
_TOEPLITZ = np.abs(_ORDERS[:, None] - _ORDERS)
_DFT = np.fft.rfft(np.eye(COEFFICIENTS)).view(np.float64)
_LOG_MAGNITUDE_TO_CEPSTRUM = 2 * np.fft.irfft(np.eye(COEFFICIENTS // 2 + 1))


def lpcc(segments: Segments) -> Features:
    cepstrum: Floats = each_row(_cepstrum, segments.samples)
    return cepstrum.T


def _cepstrum(samples: Floats) -> Floats:
    products = _autocorrelation(samples).astype(np.float32).astype(np.float64)
    if not 0 < products[0] < np.inf:
        return np.zeros(COEFFICIENTS)
    error_filter = np.empty(COEFFICIENTS)
    error_filter[0] = 1.0
    try:
        error_filter[1:] = np.linalg.inv(products[_TOEPLITZ]).dot(-products[1:])
    except np.linalg.LinAlgError:
        return np.full(COEFFICIENTS, np.nan)
    response = np.abs(error_filter.dot(_DFT).view(np.complex128))
    if response[0] == 0:
        return np.zeros(COEFFICIENTS)
    cepstrum: Floats = np.abs(np.log(response).dot(_LOG_MAGNITUDE_TO_CEPSTRUM))
    return cepstrum


def _autocorrelation(samples: Floats) -> Floats:
    length = len(samples)
    products = lag_products(samples, COEFFICIENTS - 1)
    if length >= SCIPY_USES_FFT_FROM_SAMPLES and _on_a_float32_tie(products):
        # Whole-numbered samples often land on a tie, which the rounding noise of scipy's FFT then breaks.
        # Up to scipy 1.17, numpy's FFT makes the very same noise.
        size = fast_length(2 * length - 1)
        padded = np.zeros((2, size))
        padded[0, :length], padded[1, :length] = samples, samples[::-1]
        forwards, backwards = np.fft.rfft(padded)
        return np.fft.irfft(forwards * backwards, size)[length - 1 : length - 1 + COEFFICIENTS]
    return products


def _on_a_float32_tie(products: Floats) -> bool:
    noise = FFT_ROUNDING * products[0]
    return bool(
        np.count_nonzero((products - noise).astype(np.float32) != (products + noise).astype(np.float32))
    )
