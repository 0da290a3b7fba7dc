"""One wear figure from force and camera, each weighed by its uncertainty."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from edge_agent.pipeline.setup import Station
from edge_agent.pipeline.state import StationState
from edge_agent.results import Estimate, Wear
from edge_agent.spreads import REACH_90
from edge_agent.wear import photos
from edge_agent.wear.growth import Growth, convert

_DISAGREE_SPREADS, _AGREE_SPREADS = 4.0, 2.5
_HARMLESS_SHARE = 0.1  # of a life's wear: a smaller difference is never worth an alarm
_INSPECTION_LASTS_LIVES = 0.1
_MEMORY_LIVES = 0.5
_WITHHELD: dict[str, Any] = dict.fromkeys(
    ("value", "low", "high", "stage", "remaining_strokes", "remaining_low", "remaining_high")
)


def with_camera(station: Station, state: StationState, by_force: Wear) -> Wear:
    """Also notes in `state` how far apart the two are."""
    scale = station.photo_scale
    seen = photos.estimate(state.photos, state.stroke, scale) if scale else None
    if scale is None or seen is None:
        state.disagree = False
        if scale and station.tracker is None:
            return replace(by_force, quantity=scale.quantity, unit=scale.unit, limit=station.limit)
        return by_force
    growth = station.tracker.growth if station.tracker else None
    factor = convert(1.0, scale.unit, growth.unit) if growth and growth.quantity == scale.quantity else None
    unit = growth.unit if growth and factor else scale.unit
    camera = _estimate(
        scale.quantity, seen.value * (factor or 1), math.sqrt(seen.variance) * (factor or 1), unit
    )
    if growth and not factor:
        return replace(by_force, camera=camera)
    if growth is None or by_force.value is None or by_force.low is None or by_force.high is None:
        state.disagree = False
        return replace(by_force, **vars(camera), limit=station.limit, camera=camera)
    force = Estimate(growth.quantity, by_force.value, by_force.low, by_force.high, growth.unit)
    return _fused(by_force, force, camera, state, growth)


def _fused(wear: Wear, force: Estimate, camera: Estimate, state: StationState, growth: Growth) -> Wear:
    force_variance, camera_variance = _spread(force) ** 2, _spread(camera) ** 2
    share = force_variance / (force_variance + camera_variance)
    apart = camera.value - force.value
    allowed = math.sqrt(force_variance + camera_variance) * (
        _AGREE_SPREADS if state.disagree else _DISAGREE_SPREADS
    )
    state.disagree = abs(apart) > max(allowed, _HARMLESS_SHARE * growth.wear_range / (1 + state.disagree))
    usually_apart = _mean_difference(state, apart, growth)
    if state.disagree:
        # One of them is wrong, whatever its own spread says. Only a recent inspection tells which.
        shown = {} if _just_inspected(state, growth) else _WITHHELD
        return replace(wear, **shown, force=force, camera=camera)
    # A camera's error changes with each coil, so the weaker it is, the more its average counts.
    present = min(1.0, 2 * share)
    shift = share * (present * apart + (1 - present) * usually_apart)
    value = force.value + min(max(shift, min(apart, 0)), max(apart, 0))
    # The force's interval may be lopsided, and keeps its shape.
    low, high = (value + (end - force.value) * math.sqrt(1 - share) for end in (force.low, force.high))
    fewest, remaining, most = _remaining(wear, force, (high, value, low), growth)
    return replace(
        wear,
        value=value,
        low=max(0.0, low),
        high=high,
        remaining_strokes=remaining,
        remaining_low=fewest,
        remaining_high=most,
        force=force,
        camera=camera,
    )


def _mean_difference(state: StationState, apart: float, growth: Growth) -> float:
    """Takes `apart` in once for each photo. An inspection or a disagreement starts the mean afresh."""
    trend = state.photos
    assert trend
    mean, first, last = trend.difference or (apart, state.stroke, state.stroke)
    if state.disagree or state.anchor.stroke >= first:
        trend.difference = None
        return apart
    if trend.stroke > last:
        remembered = min(trend.stroke - first, _MEMORY_LIVES * growth.life_strokes)
        mean, last = mean + (apart - mean) * min(1.0, (trend.stroke - last) / remembered), trend.stroke
    trend.difference = photos.Difference(mean, first, last)
    return mean


def _just_inspected(state: StationState, growth: Growth) -> bool:
    anchor = state.anchor
    inspected = anchor.wear is not None and anchor.spread is None
    return inspected and state.stroke - anchor.stroke <= _INSPECTION_LASTS_LIVES * growth.life_strokes


def _remaining(wear: Wear, force: Estimate, fused: tuple[float, ...], growth: Growth) -> list[int | None]:
    """Each of the force's counts, moved by the strokes that lie between its figure and the fused one."""
    counts = wear.remaining_low, wear.remaining_strokes, wear.remaining_high
    if wear.limit is None:
        return list(counts)
    end, *ages = growth.age_at(np.array([wear.limit, force.high, force.value, force.low, *fused])).tolist()
    moved: list[int | None] = []
    for count, before, after in zip(counts, ages[:3], ages[3:], strict=True):
        a_life = count / (end - before) if count and end - before > 0.02 else growth.life_strokes
        moved.append(None if count is None else max(0, round(a_life * (end - after))))
    fewest, middle, most = moved
    if middle is not None:
        fewest, most = fewest and min(fewest, middle), None if most is None else max(most, middle)
    return [fewest, middle, most]


def _estimate(quantity: str, value: float, spread: float, unit: str) -> Estimate:
    reach = REACH_90 * spread
    return Estimate(quantity, value, max(0.0, value - reach), value + reach, unit)


def _spread(estimate: Estimate) -> float:
    reach = max(estimate.high - estimate.value, (estimate.high - estimate.low) / 2)
    return max(reach, 1e-9) / REACH_90
