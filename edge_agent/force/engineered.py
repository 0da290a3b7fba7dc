"""The six hand-made features of Niemietz et al., and the force figures that every message carries."""

import numpy as np

from edge_agent.force.align import Template, place, profile
from edge_agent.force.phases import CUTTING, STRIPPING
from edge_agent.results import ChannelForce, Force
from edge_agent.types import Floats, Signal


def engineered_features(
    curve: Floats, stroke: int, template: Template | None, sample_rate_hz: float
) -> dict[str, float]:
    """Of a cleaned curve. The areas are in force times seconds, and NaN where there is no such phase.

    `stroke` is for correlations only: as a model's input it would make the model a stroke counter.
    """

    def area(names: tuple[str, ...]) -> float:
        span = next((template.phases[n] for n in names if n in template.phases), None) if template else None
        if template is None or span is None:
            return np.nan
        placement = place(curve, template)
        mean = profile(curve, placement, span, 1)[0]
        return float(mean * (span[1] - span[0]) * placement[1] / sample_rate_hz)

    return {
        "maximum": float(curve.max()),
        "minimum": float(curve.min()),
        "mean": float(curve.mean()),
        "stroke": float(stroke),
        "blanking_area": area(CUTTING),
        "stripping_area": area(STRIPPING),
    }


def measure_forces(curves: Floats | None, signal: Signal) -> tuple[Force, dict[str, ChannelForce]]:
    """Of cleaned curves (channels, samples), or of a stroke too incomplete to clean (None)."""
    if curves is None:
        return Force(None, None, signal.unit), dict.fromkeys(signal.channels, ChannelForce(None, None, None))
    peaks, reverses = curves.max(axis=1).tolist(), curves.min(axis=1).tolist()
    works = (np.maximum(curves, 0).sum(axis=1) / signal.sample_rate_hz).tolist()
    channels = dict(zip(signal.channels, map(ChannelForce, peaks, reverses, works), strict=True))
    if len(curves) == 1:
        return Force(peaks[0], reverses[0], signal.unit), channels
    total = curves.sum(axis=0)
    return Force(float(total.max()), float(total.min()), signal.unit), channels
