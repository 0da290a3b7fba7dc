"""What the features accept, and the sentences that refuse the rest."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from edge_agent.errors import InputError
from edge_agent.types import Floats

MIN_SAMPLES = 12  # TSFEL's own minimum, set by LPCC
MAX_SAMPLES = 2**22  # seven times the slowest stroke at the highest rate
MIN_RATE_HZ = 1e-6
MAX_RATE_HZ = 1e9


def checked_rate(sample_rate_hz: float) -> float:
    is_number = isinstance(sample_rate_hz, (float, int, Real)) and not isinstance(sample_rate_hz, bool)
    if not (is_number and MIN_RATE_HZ <= sample_rate_hz <= MAX_RATE_HZ):
        raise InputError(
            f"The sample rate must be a number from {MIN_RATE_HZ:g} to {MAX_RATE_HZ:g} Hz, "
            f"not {sample_rate_hz!r}."
        )
    return float(sample_rate_hz)


def check_length(length: int) -> None:
    if length == 0:
        raise InputError(f"The signal is empty; features need at least {MIN_SAMPLES} samples.")
    if length < MIN_SAMPLES:
        raise InputError(
            f"The signal is too short: features need {MIN_SAMPLES} samples, and it has {length}."
        )
    if length > MAX_SAMPLES:
        raise InputError(f"The signal is too long: features take {MAX_SAMPLES} samples, and it has {length}.")


def checked_array(values: ArrayLike, axes: tuple[str, ...]) -> Floats:
    """The values in their own dtype, so that a big batch is not copied."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError("The signal's rows differ in length.") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"The signal must hold real numbers, not {array.dtype.name}.")
    if array.ndim != len(axes):
        raise InputError(f"The signal must be {len(axes)}-D ({', '.join(axes)}), not of shape {array.shape}.")
    check_length(array.shape[-1])
    return array


def finite_float64(array: Floats) -> Floats:
    samples = np.ascontiguousarray(array, dtype=np.float64)
    if np.count_nonzero(np.isfinite(samples)) < samples.size:
        raise InputError("The signal holds NaN or infinity; features need finite samples.")
    return samples
