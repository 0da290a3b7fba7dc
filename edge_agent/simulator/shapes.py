"""Building blocks of force curves. `at` is (strokes, samples): 0 to 1 across the stroke's window."""

import numpy as np

from edge_agent.types import Floats


def span(at: Floats, start: float, stop: float) -> slice:
    """The samples in which some stroke is between start and stop. Each part is worked out only there."""
    steps = (at[:, -1] - at[:, 0]) / (at.shape[1] - 1)
    first, last = ((start - at[:, 0]) / steps).min(), ((stop - at[:, 0]) / steps).max()
    return slice(max(0, int(first) - 1), max(0, int(last) + 2))


def step(x: Floats, start: Floats | float, width: Floats | float) -> Floats:
    """A smooth change from exactly 0 to exactly 1."""
    share = ((x - start) / width).clip(0, 1)
    smooth: Floats = share * share * (3 - 2 * share)
    return smooth


def bump(x: Floats, middle: Floats | float, half_width: float) -> Floats:
    parabola: Floats = np.maximum(1 - ((x - middle) / half_width) ** 2, 0)
    return np.square(parabola)


def shearing(penetration: Floats, yield_at: Floats) -> Floats:
    """Cutting force over penetration in sheet thicknesses, with a peak of about 1.

    Elastic and then plastic: work hardening (a power law) against the section that is left.
    """
    depth = penetration.clip(0, 1.25)
    elastic = (depth / yield_at).clip(0, 1)
    curve: Floats = 1.87 * elastic * (2 - elastic) * (depth + 0.01) ** 0.3 * (1 - 0.75 * depth)
    return curve


def ringing(since_s: Floats, hz: float, damping: float, sample_rate_hz: float, lag: float = 0.0) -> Floats:
    """A mode of the press, let go at time 0 and seen through the amplifier's anti-alias filter."""
    angle = 2 * np.pi * hz * np.maximum(since_s, 0)
    passed = (1 + (hz / (0.4 * sample_rate_hz)) ** 8) ** -0.5
    wave: Floats = passed * np.exp(-np.minimum(damping * angle, 30)) * np.cos(angle - lag)
    return wave
