"""One channel's taught curve, the band around it, and how a stroke compares with them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edge_agent.force import landmarks
from edge_agent.force.align import Template, learn_template, place, profile
from edge_agent.force.views import unit_peak
from edge_agent.plain import Array
from edge_agent.types import Floats

POINTS = 256
_SPREADS = 4.0
_TIME_PLAY = 0.12  # of the load's length: a coil moves the break by up to this much
# Push and pull follow the oil, which is no fault of the stroke. The pull shows by how much.
_FRICTION_PLAY = 0.25
_MOST_FRICTION_PLAY = 2.5
_MAD_TO_SPREAD = 1.4826


@dataclass(frozen=True)
class Envelope:
    """Curves are aligned and divided by their peak. The percentage limit is added when a stroke is judged."""

    template: Template
    centre: Array
    variance: Array
    lower: Array
    upper: Array
    rubbing: Array  # the force after the cut, by a share of which the band widens
    pull: float
    load_end: int  # the point at which the load falls


@dataclass
class ChannelWatch:
    envelope: Envelope
    peak: float
    peak_variance: float  # of the log peak about its running mean
    usual_pull: float  # the withdrawal force as a share of the peak, over hundreds of strokes
    pull: float  # the same, over the last few


@dataclass(frozen=True)
class Look:
    """One channel of one stroke."""

    shape: Floats
    peak: float
    gain: float  # the peak over the usual one
    pull: float
    over: float  # the farthest that the shape lies above and below the band, as shares of the peak
    under: float
    over_late: bool  # the excess lies after the cut, where a slug is squeezed


def teach(curves: Sequence[Floats]) -> ChannelWatch | None:
    """Medians throughout, so that a few bad strokes among the taught ones do no harm."""
    template = learn_template(curves)
    if template is None:
        return None
    shapes, peaks = zip(*(_shape(curve, template) for curve in curves), strict=True)
    centre = np.median(shapes, axis=0)
    variance = (_MAD_TO_SPREAD * np.median(np.abs(shapes - centre), axis=0)) ** 2
    scatter = _MAD_TO_SPREAD * float(np.median(np.abs(np.diff(np.log(peaks))))) / math.sqrt(2)
    envelope = _banded(template, centre, variance)
    return ChannelWatch(envelope, float(np.median(peaks[-5:])), scatter**2, envelope.pull, envelope.pull)


def look(curve: Floats, watch: ChannelWatch) -> Look:
    envelope = watch.envelope
    shape, peak = _shape(curve, envelope.template)
    pull = _pull(shape, envelope.template)
    change = 1.5 * abs(pull / envelope.pull - 1) if envelope.pull else 1.0
    play = min(_FRICTION_PLAY + change, _MOST_FRICTION_PLAY) * envelope.rubbing
    excess = shape - envelope.upper - play
    worst = int(excess.argmax())
    under = float((envelope.lower - play - shape).max())
    return Look(shape, peak, peak / watch.peak, pull, float(excess[worst]), under, worst >= envelope.load_end)


def followed(envelope: Envelope, shape: Floats, weight: float) -> Envelope:
    """The envelope moved towards a good stroke's shape."""
    offset = shape - envelope.centre
    variance = envelope.variance + min(weight, 0.1) * (offset**2 - envelope.variance)
    return _banded(envelope.template, envelope.centre + weight * offset, variance)


def _pull(shape: Floats, template: Template) -> float:
    """The force at the withdrawal dip, or 0 for a tool that has none."""
    if template.load_share is None:
        return 0.0
    start, stop = template.span
    middle = round(POINTS * (1 - start) / (stop - start))
    return max(0.0, -float(shape[max(0, middle - 3) : middle + 3].sum()) / 6)


def _shape(curve: Floats, template: Template) -> tuple[Floats, float]:
    return unit_peak(profile(curve, place(curve, template), template.span, POINTS))


def _banded(template: Template, centre: Floats, variance: Floats) -> Envelope:
    peak = landmarks.top_force(centre)
    load_end = landmarks.fall(centre, peak)
    play = max(
        1, min(POINTS // 4, round(_TIME_PLAY * (load_end - landmarks.rise(centre, peak, template.band))))
    )
    reach = _SPREADS * np.sqrt(variance)
    rubbing = np.abs(centre) * (np.arange(POINTS) >= load_end + 2 * play)
    padded = np.zeros((3, POINTS + 2 * play))
    padded[:, play:-play] = centre + reach, reach - centre, rubbing
    upper, negated_lower, rubbing = sliding_window_view(padded, 2 * play + 1, axis=1).max(axis=2)
    return Envelope(
        template, centre, variance, -negated_lower, upper, rubbing, _pull(centre, template), round(load_end)
    )
