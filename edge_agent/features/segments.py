"""Segments of one length, with the intermediates that several features share, each made on first use.

Some of TSFEL's features test a sum for being exactly 0 or count the bins that are. So the mean, the variance
and both spectra are computed in the order of operations that numpy uses for TSFEL, and round the same.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np

from edge_agent.features.rows import PerRow, column, dot, total
from edge_agent.types import Floats

T = TypeVar("T")


class shared(Generic[T]):
    """`functools.cached_property` without the lock that Python 3.11 shares between all instances."""

    def __init__(self, make: Callable[[Any], T]) -> None:
        self.make = make
        self.name = make.__name__

    def __get__(self, segments: object, owner: type) -> T:
        value = segments.__dict__[self.name] = self.make(segments)
        return value


class Segments:
    def __init__(self, samples: Floats, sample_rate_hz: float) -> None:
        self.samples = samples  # (samples,) or (batch, samples); contiguous, finite float64
        self.sample_rate_hz = sample_rate_hz
        self.batch_shape = samples.shape[:-1]
        self.length: int = samples.shape[-1]
        self.bins: int = self.length // 2 + 1
        self.bin_hz = 1 / (self.length * (1 / sample_rate_hz))

    @shared
    def mean(self) -> PerRow:
        return total(self.samples) / self.length

    @shared
    def centred(self) -> Floats:
        centred: Floats = self.samples - column(self.mean)
        return centred

    @shared
    def centred_squares(self) -> Floats:
        return self.centred * self.centred

    @shared
    def variance(self) -> PerRow:
        return total(self.centred_squares) / self.length

    @shared
    def energy(self) -> PerRow:
        return dot(self.samples, self.samples)

    @shared
    def ordered(self) -> Floats:
        ordered = self.samples.copy()
        ordered.sort()
        return ordered

    @shared
    def steps(self) -> Floats:
        return self.samples[..., 1:] - self.samples[..., :-1]

    @shared
    def net_step(self) -> PerRow:
        return total(self.steps)

    @shared
    def spectra(self) -> Any:
        """Of the samples and of the centred samples. One call makes both for little more than one costs."""
        return np.fft.rfft(np.array((self.samples, self.centred)))

    @shared
    def magnitudes(self) -> Floats:
        magnitudes: Floats = np.abs(self.spectra)
        return magnitudes

    @shared
    def magnitude(self) -> Floats:
        magnitude: Floats = self.magnitudes[0]
        return magnitude

    @shared
    def magnitude_sum(self) -> PerRow:
        return total(self.magnitude)
