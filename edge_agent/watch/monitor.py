"""Teaches the envelopes, judges each stroke, and follows slow change and new coils."""

import math
from dataclasses import dataclass, field

import numpy as np

from edge_agent.force.align import resample
from edge_agent.plain import Array
from edge_agent.results import AnomalyKind
from edge_agent.types import Floats
from edge_agent.watch import envelope as envelopes
from edge_agent.watch.envelope import ChannelWatch, Look
from edge_agent.watch.faults import WatchLimits, fault, like_new_coil, peak_limit

COIL_STROKES = 3  # alike and in a row, before a step in force counts as a new coil
_TAUGHT_POINTS = 2048
_PEAK_WEIGHT = 0.15
_SHAPE_EVERY = 8  # strokes, so that the arrays are rarely stored again
_SHAPE_WEIGHT = 0.25
_PULL_WEIGHT = 0.25
_FRICTION_CLEARS = 0.65  # of its limit
_USUAL_PULL_WEIGHT = 1 / 150


@dataclass
class Watch:
    teaching: bool = True
    taught: list[Array] = field(default_factory=list)  # cleaned strokes, until there are enough
    channels: dict[int, ChannelWatch] = field(default_factory=dict)  # those whose curve repeats
    good_strokes: int = 0
    stepped: list[float] = field(default_factory=list)  # the gains of the latest strokes, if like a new coil
    coil_expected: int = 0  # strokes for which a step in force is no fault
    friction: bool = False


@dataclass(frozen=True)
class Verdict:
    looks: dict[int, Look] = field(default_factory=dict)
    faults: dict[int, AnomalyKind] = field(default_factory=dict)
    taught: bool = False  # this stroke completed the teaching, or gave the first envelope
    coil_gain: float | None = None  # set on the stroke that re-centres the envelope


def judge(watch: Watch, curves: Floats, limits: WatchLimits, elapsed: int) -> Verdict:
    """Takes one cleaned, complete stroke (channels, samples), `elapsed` strokes after the one before."""
    if elapsed > 1:
        watch.coil_expected = COIL_STROKES
    if not watch.channels:
        return Verdict(taught=_teach(watch, curves, limits))
    looks = {index: envelopes.look(curves[index], channel) for index, channel in watch.channels.items()}
    faults = {
        index: kind
        for index, seen in looks.items()
        if (kind := fault(seen, peak_limit(watch.channels[index], limits), limits))
    }
    expected, watch.coil_expected = watch.coil_expected, max(0, watch.coil_expected - 1)
    # Once a step has begun, strokes just inside the limit belong to it too.
    gain = sum(seen.gain for seen in looks.values()) / len(looks)
    in_step = bool(watch.stepped) and abs(gain - watch.stepped[-1]) < min(limits.peak, abs(gain - 1))
    if (faults or in_step) and like_new_coil(list(looks.values()), limits):
        watch.stepped = [*watch.stepped, gain] if in_step else [gain]
        if len(watch.stepped) < COIL_STROKES:
            return Verdict(looks, {} if expected else faults)
        _recentre(watch, looks)
        return Verdict(looks, coil_gain=gain)
    watch.stepped = []
    if not faults:
        _follow(watch, looks, limits)
    elif set(faults.values()) == {"empty_stroke"} and len(faults) == len(looks):
        watch.coil_expected = COIL_STROKES  # the strip has run out
    return Verdict(looks, _named_together(faults, len(looks)))


def _named_together(faults: dict[int, AnomalyKind], watched: int) -> dict[int, AnomalyKind]:
    """A stroke is empty only where no channel cuts. One that is idle beside others has lost its punch."""
    if sum(kind == "empty_stroke" for kind in faults.values()) == watched:
        return faults
    return {index: "broken_punch" if kind == "empty_stroke" else kind for index, kind in faults.items()}


def _teach(watch: Watch, curves: Floats, limits: WatchLimits) -> bool:
    """Where no channel repeats, as when the press runs without strip, it keeps trying."""
    length = curves.shape[1]
    if length > _TAUGHT_POINTS:
        curves = np.array([resample(curve, -0.5, length - 0.5, _TAUGHT_POINTS) for curve in curves])
    watch.taught = [*watch.taught, curves]
    if len(watch.taught) < limits.teach_strokes:
        return False
    learned = (envelopes.teach([stroke[index] for stroke in watch.taught]) for index in range(len(curves)))
    watch.channels = {index: channel for index, channel in enumerate(learned) if channel}
    first_try, watch.teaching, watch.taught = watch.teaching, False, []
    return first_try or bool(watch.channels)


def _recentre(watch: Watch, looks: dict[int, Look]) -> None:
    watch.stepped = []
    for index, seen in looks.items():
        channel = watch.channels[index]
        channel.peak = seen.peak
        channel.envelope = envelopes.followed(channel.envelope, seen.shape, 0.7)


def _follow(watch: Watch, looks: dict[int, Look], limits: WatchLimits) -> None:
    watch.good_strokes += 1
    rise = 0.0
    for index, seen in looks.items():
        channel = watch.channels[index]
        channel.peak += _PEAK_WEIGHT * (seen.peak - channel.peak)
        channel.peak_variance += (math.log(seen.gain) ** 2 - channel.peak_variance) / 200
        if watch.good_strokes % _SHAPE_EVERY == 0:
            channel.envelope = envelopes.followed(channel.envelope, seen.shape, _SHAPE_WEIGHT)
        if channel.usual_pull > 0:
            channel.pull += _PULL_WEIGHT * (seen.pull - channel.pull)
            rise = max(rise, channel.pull / channel.usual_pull - 1)
            if not watch.friction:
                channel.usual_pull += _USUAL_PULL_WEIGHT * (channel.pull - channel.usual_pull)
    watch.friction = rise > limits.friction * (_FRICTION_CLEARS if watch.friction else 1)
