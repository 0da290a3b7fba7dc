"""One station's wear: what a stroke does to it, and what is reported of it."""

import math

import numpy as np

from edge_agent.errors import InputError
from edge_agent.force.views import Cleaned
from edge_agent.pipeline.setup import Station
from edge_agent.pipeline.state import Anchor, StationState
from edge_agent.results import Wear
from edge_agent.types import Floats
from edge_agent.watch.envelope import POINTS, Look
from edge_agent.wear import estimators, index, photos
from edge_agent.wear.growth import Evidence, Growth, convert

LASTING_STROKES = 5  # before a fault or a misfit counts as lasting, and before it counts as over
_STALE_LIVES = 0.1  # of unusable strokes in a row, after which the last figure is not repeated


def adopt_model(station: Station, state: StationState) -> StationState:
    """The station under another bundle, or none. Its wear carries on from what was last known."""
    anchor = state.anchor
    if state.track and state.scale and _grounded(state):
        known, (quantity, unit) = state.track.outlook, state.scale
        stroke = state.stroke - state.unseen - state.track.strokes
        anchor = Anchor(stroke, False, known.value, known.spread, unit, quantity)
    adopted = StationState(state.life, anchor, state.stroke, state.index, station.model_id, aside=state.aside)
    if tracker := station.tracker:
        growth = tracker.growth
        if _in_terms_of(anchor, growth) is None and not anchor.new:
            # What is known of another quantity waits, in case its bundle comes back.
            waiting = state.aside if state.aside and _in_terms_of(state.aside, growth) is not None else None
            adopted.aside = anchor if anchor.wear is not None else None if waiting else state.aside
            anchor = adopted.anchor = waiting or Anchor(new=state.anchor.new)
        wear = _in_terms_of(anchor, growth)
        from_start = anchor.new and state.stroke == 0
        track = tracker.start(new=anchor.new, changes_only=_relative(station) and not from_start)
        if wear is not None:
            spread = convert(anchor.spread or 0, anchor.unit, growth.unit) or growth.inspection_spread
            tracker.measure(track, Evidence(wear, spread**2))
        if wear is not None or anchor.new:
            tracker.skip(track, state.stroke - anchor.stroke)
        adopted.track, adopted.scale = track, (growth.quantity, growth.unit)
    return adopted


def _in_terms_of(anchor: Anchor, growth: Growth) -> float | None:
    if anchor.wear is None or anchor.quantity not in (None, growth.quantity):
        return None
    return convert(anchor.wear, anchor.unit, growth.unit)


def inspect(station: Station, state: StationState, wear: float, unit: str) -> None:
    """Where force is measured it corrects that alone, so that the camera stays a second opinion."""
    if station.tracker and state.track:
        growth = station.tracker.growth
        measured = convert(wear, unit, growth.unit)
        if measured is None:
            raise InputError(f"Station {station.name} is measured in {growth.unit}, not in {unit}.")
        if measured > (most := float(growth.wear[0]) + 3 * growth.wear_range):
            raise InputError(
                f"{wear:g} {unit} is beyond the {most:.3g} {growth.unit} that the bundle can follow."
            )
        station.tracker.skip(state.track, state.unseen)
        station.tracker.measure(
            state.track, Evidence(measured, growth.inspection_spread**2), overrule=state.wrong_tool
        )
    elif scale := station.photo_scale:
        measured = convert(wear, unit, scale.unit)
        if measured is None:
            raise InputError(f"Station {station.name} is measured in {scale.unit}, not in {unit}.")
        if state.photos and (seen := photos.estimate(state.photos, state.stroke, scale)):
            state.photos.offset += measured - seen.value
    state.anchor = Anchor(state.stroke, False, wear, None, unit)
    state.unseen, state.misfits, state.wrong_tool = 0, 0, False


def take_stroke(station: Station, state: StationState, stroke: Cleaned, rate_hz: float, elapsed: int) -> bool:
    """Takes a good stroke, with its channels in the model's order. Says whether it fits the tool."""
    if station.model is None or station.network is None:
        return True
    inputs, (fits,) = station.model.inputs([stroke], rate_hz)
    strokes = state.unseen + elapsed
    calibration, tracker, track = station.model.calibration, station.tracker, state.track
    outputs = station.network(inputs)[0].tolist() if fits else []
    if not fits:
        state.misfit = "has a shape unlike the strokes that the bundle was trained on"
    elif calibration and tracker and track and not _relative(station):
        evidence = calibration.evidence(outputs[0])
        if not (fits := tracker.fits(track, evidence, strokes)):
            expected, unit = track.outlook.value, tracker.growth.unit
            state.misfit = f"reads as {evidence:.3g} {unit} of wear, where {expected:.3g} {unit} is expected"
    state.misfits = max(0, state.misfits - 1) if fits else min(LASTING_STROKES, state.misfits + 1)
    state.wrong_tool = state.misfits > 0 if state.wrong_tool else state.misfits == LASTING_STROKES
    if not fits or state.wrong_tool:
        return False
    reading = outputs[0]
    if station.model.estimator:
        reading = state.reading = station.model.estimator.of(
            estimators.update(state.estimator, outputs, strokes)
        )
    if calibration and tracker and track:
        tracker.take(track, calibration.evidence(reading), strokes)
    state.unseen = 0
    return True


def follow_index(station: Station, state: StationState, curves: Floats, looks: dict[int, Look]) -> None:
    """From the cut's length on the channels that repeat, or else from the amplitude."""
    part = slice(int(POINTS * station.window[0]), round(POINTS * station.window[1]))
    if seen := [looks[channel] for channel in station.channels if channel in looks]:
        length = sum(
            index.cut_length(each.shape[part]) + math.log(each.unit_samples or 1) for each in seen
        ) / len(seen)
        peak = sum(math.log(each.peak) for each in seen) / len(seen)
        index.update(state.index, length, peak, speed_free=all(each.unit_samples is None for each in seen))
    else:
        level = float(np.median(np.log(curves[list(station.channels)].std(axis=1) + 1e-30)))
        index.update(state.index, level, level, speed_free=False)


def report(station: Station, state: StationState, *, teaching: bool, trusted: bool) -> Wear:
    """Without `trusted`, the figures are withheld."""
    relative = state.reading
    if not _relative(station) and not (teaching and state.index.zero is None and state.index.level == 0):
        relative = index.percent(state.index)
    if not trusted:
        relative = None
    tracker, track = station.tracker, state.track
    if tracker is None or track is None:
        return Wear(station.name, state.life, state.stroke, index=relative)
    named = station.name, state.life, state.stroke, tracker.growth.quantity, relative
    stale = state.unseen > _STALE_LIVES * tracker.growth.life_strokes
    if not trusted or stale or (unknown_start(state) and (_relative(station) or not track.evidence_seen)):
        return Wear(*named, unit=tracker.growth.unit, limit=station.limit)
    value, low, high = tracker.now(track, state.unseen)
    fewest, remaining, most = tracker.remaining(track, state.unseen)
    return Wear(
        *named, value, low, high, tracker.growth.unit, station.limit, track.stage, remaining, fewest, most
    )


def unknown_start(state: StationState) -> bool:
    """No regrind or inspection has told the wear of this life."""
    return not state.anchor.new and state.anchor.wear is None


def _grounded(state: StationState) -> bool:
    """The track rests on more than a guess."""
    told_by_signal = state.track is not None and state.track.evidence_seen > 0 and state.reading is None
    return told_by_signal or not unknown_start(state)


def _relative(station: Station) -> bool:
    """The paper's estimators measure change since their first stroke, not wear itself."""
    return station.model is not None and station.model.estimator is not None
