"""One channel's taught curve, the band around it, and how a stroke compares with them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge_agent.force import landmarks
from edge_agent.force.align import Placement, Template, place, profile
from edge_agent.force.running import running
from edge_agent.force.template import learn_template
from edge_agent.force.views import unit_peak
from edge_agent.plain import Array
from edge_agent.spreads import MAD_TO_SPREAD
from edge_agent.types import Floats

POINTS = 256
_SPREADS = 4.0
_TIME_PLAY = 0.12  # of the load's length: a coil moves the break by up to this much
_RINGING_PLAY = 0.7  # the frame rings at its own pace, so another press speed shifts the swings
# Push and pull follow the oil, which is no fault of the stroke. The pull shows by how much.
_FRICTION_PLAY = 0.25
_MOST_FRICTION_PLAY = 2.5


@dataclass(frozen=True)
class Band:
    """What `look` compares with. The percentage limit is added when a stroke is judged."""

    lower: Floats
    upper: Floats
    rubbing: Floats  # the force after the cut, by a share of which the band widens
    pull: float
    load_end: int  # the point at which the load falls


@dataclass(frozen=True)
class Envelope:
    """Curves are aligned and divided by their peak."""

    template: Template
    moments: Array  # (2, POINTS): their mean and variance, in float32 since it is stored so often

    @cached_property
    def band(self) -> Band:
        return _band(self.template, *self.moments.astype(np.float64))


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
    unit_samples: float | None  # per grid unit, where no dip lets the grid tell wear from speed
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
    shapes, peaks = zip(*(_shape(curve, place(curve, template), template) for curve in curves), strict=True)
    centre = np.median(shapes, axis=0)
    variance = (MAD_TO_SPREAD * np.median(np.abs(shapes - centre), axis=0)) ** 2
    scatter = MAD_TO_SPREAD * float(np.median(np.abs(np.diff(np.log(peaks))))) / math.sqrt(2)
    envelope = _envelope(template, centre, variance)
    return ChannelWatch(
        envelope, float(np.median(peaks[-5:])), scatter**2, envelope.band.pull, envelope.band.pull
    )


def look(curve: Floats, watch: ChannelWatch) -> Look:
    template, band = watch.envelope.template, watch.envelope.band
    placement = place(curve, template)
    shape, peak = _shape(curve, placement, template)
    unit_samples = None if template.load_share else placement[1]
    pull = _pull(shape, template)
    change = 1.5 * abs(pull / band.pull - 1) if band.pull else _FRICTION_PLAY
    play = min(_FRICTION_PLAY + change, _MOST_FRICTION_PLAY) * band.rubbing
    excess = shape - band.upper - play
    worst = int(excess.argmax())
    lack = band.lower - play - shape
    under = float(lack[lack.argmax()])
    return Look(
        shape,
        peak,
        unit_samples,
        peak / watch.peak,
        pull,
        float(excess[worst]),
        under,
        worst >= band.load_end,
    )


def followed(envelope: Envelope, shape: Floats, weight: float) -> Envelope:
    """The envelope moved towards a good stroke's shape."""
    centre, variance = envelope.moments
    offset = shape - centre
    return _envelope(
        envelope.template, centre + weight * offset, variance + min(weight, 0.1) * (offset**2 - variance)
    )


def _pull(shape: Floats, template: Template) -> float:
    """The force at the withdrawal dip, or 0 for a tool that has none."""
    if template.load_share is None:
        return 0.0
    start, stop = template.span
    middle = round(POINTS * (1 - start) / (stop - start))
    return max(0.0, -float(shape[max(0, middle - 3) : middle + 3].sum()) / 6)


def _shape(curve: Floats, placement: Placement, template: Template) -> tuple[Floats, float]:
    return unit_peak(profile(curve, placement, template.span, POINTS))


def _envelope(template: Template, centre: Floats, variance: Floats) -> Envelope:
    return Envelope(template, np.array([centre, variance], dtype=np.float32))


def _band(template: Template, centre: Floats, variance: Floats) -> Band:
    peak = landmarks.top_force(centre)
    load_end = landmarks.fall(centre, peak, template.fall_band)
    load = load_end - landmarks.rise(centre, peak, template.band)
    play, ringing_play = (
        max(1, min(POINTS // 4, round(share * load))) for share in (_TIME_PLAY, _RINGING_PLAY)
    )
    reach = _SPREADS * np.sqrt(variance)
    sides = np.array([centre + reach, reach - centre, np.abs(centre)])
    after = int(load_end) + 2 * play
    bounds = _highest_near(sides, play)
    bounds[2, : max(0, after)] = 0
    if 0 < after < POINTS:
        bounds[:2, after:] = np.maximum(bounds[:2, after:], _highest_near(sides[:2, after:], ringing_play))
    return Band(-bounds[1], bounds[0], bounds[2], _pull(centre, template), round(load_end))


def _highest_near(curves: Floats, reach: int) -> Floats:
    padded = np.full((len(curves), curves.shape[1] + 2 * reach), -np.inf)
    padded[:, reach:-reach] = curves
    return running(np.maximum, padded, 2 * reach + 1)
