"""A stroke's force over time, with the envelope and the phases laid over it."""

import math
from typing import Any

import numpy as np

from edge_agent.force.align import place
from edge_agent.force.clean import clean
from edge_agent.news import StrokeNews
from edge_agent.pipeline.strokes import MIN_SAMPLES
from edge_agent.types import Floats, Ints
from edge_agent.watch.envelope import POINTS, Envelope

MOST_POINTS = 800
_WEAKEST_GAIN = 0.2  # a weaker stroke has no landmarks to align the envelope by


def describe_curve(news: StrokeNews) -> dict[str, Any]:
    samples, signal = news.stroke.samples.astype(np.float64), news.setup.signal
    step_ms, known = 1000 / signal.sample_rate_hz, np.isfinite(samples)
    channels = []
    for index, name in enumerate(signal.channels):
        if known[index].sum() < MIN_SAMPLES:
            continue
        ticks = np.arange(samples.shape[1])
        curve = clean(np.interp(ticks, ticks[known[index]], samples[index, known[index]]))
        shown = _extremes(curve)
        force = np.where(known[index], curve, np.nan)[shown]
        channel = {"name": name, "points": _rows(shown * step_ms, force), "band": [], "phases": []}
        if index in news.envelopes:
            channel |= _overlay(curve, *news.envelopes[index], news.setup.watch_limits.envelope, step_ms)
        channels.append(channel)
    return {"message": news.message, "channels": channels}


def _extremes(curve: Floats) -> Ints:
    """The samples to draw: the lowest and highest of each stretch, so that thinning hides no spike."""
    width = -(-2 * len(curve) // MOST_POINTS)
    stretches = np.pad(curve, (0, -len(curve) % width), mode="edge").reshape(-1, width)
    starts = np.arange(len(stretches)) * width
    return np.union1d(starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1))


def _overlay(curve: Floats, envelope: Envelope, peak: float, margin: float, step_ms: float) -> dict[str, Any]:
    template, band = envelope.template, envelope.band
    start, stop = template.span
    is_placed = curve.max() > _WEAKEST_GAIN * peak
    unit = len(curve) / (stop - start)
    origin, unit = place(curve, template) if is_placed else (-start * unit, unit)
    positions = start + (stop - start) * (np.arange(POINTS) + 0.5) / POINTS
    time_ms = (origin + positions * unit) * step_ms
    phases = [
        (name, *((origin + end * unit) * step_ms for end in span)) for name, span in template.phases.items()
    ]
    return {
        "band": _rows(time_ms, peak * (band.lower - margin), peak * (band.upper + margin)),
        "phases": phases if is_placed else [],
    }


def _rows(*columns: Floats) -> list[list[float]]:
    """Rounded to five digits of each column's largest, which keeps the answer short."""
    largest = (np.nanmax(np.abs(each), initial=1e-9) for each in columns)
    rounded = [
        each.round(4 - math.floor(math.log10(top))) for each, top in zip(columns, largest, strict=True)
    ]
    rows: list[list[float]] = np.column_stack(rounded).tolist()
    return rows
