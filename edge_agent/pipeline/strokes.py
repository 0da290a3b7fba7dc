"""The way of one stroke: clean it, watch it, and let each station take what it can."""

from edge_agent.force.engineered import measure_forces
from edge_agent.force.flaws import flaws
from edge_agent.force.views import Cleaned
from edge_agent.pipeline import station as stations
from edge_agent.pipeline.alarms import is_active, set_alarm, wear_alarms
from edge_agent.pipeline.fusion import with_camera
from edge_agent.pipeline.setup import Setup
from edge_agent.pipeline.state import ToolState
from edge_agent.pipeline.station import LASTING_STROKES
from edge_agent.results import Alarm, Anomaly, Notice, Result, StrokeResult, Wear
from edge_agent.types import Signal, Stroke
from edge_agent.watch.monitor import COIL_STROKES, Verdict, judge
from edge_agent.wear import index

MIN_SAMPLES = 8
_FRICTION = "The withdrawal force is well above its usual level. Check the oiler, and the punch for pick-up."


def take_stroke(setup: Setup, state: ToolState, stroke: Stroke) -> list[Result]:
    quality = list(stroke_flaws(stroke, setup.signal))
    cleaned = None if {"missing_samples", "too_short"} & set(quality) else Cleaned.of(stroke.samples)
    _count(setup, state, stroke)
    verdict, results = Verdict(), []
    teaching = state.watch.teaching
    if state.setup_mode:
        quality.append("setup")
    elif cleaned is None or quality:
        for each in state.stations.values():
            each.unseen += stroke.elapsed
    else:
        verdict = judge(state.watch, cleaned.curves, setup.watch_limits, stroke.elapsed)
        results = _watch_results(setup, state, verdict, stroke.time_s)
        if not _feed_stations(setup, state, cleaned, verdict, stroke.elapsed):
            quality.append("unfamiliar")

    wears = report_stations(setup, state)
    results += wrong_tool_alarm(setup, state, stroke.time_s)
    results += set_alarm(state, "model_mismatch", setup.mismatch, stroke.time_s)
    results += wear_alarms(state, setup.stations, wears, stroke.time_s)
    conditions = {
        "gap": state.after_gap,
        "teaching": teaching,
        "no_envelope": not teaching and not state.watch.channels,
        "model_mismatch": setup.mismatch is not None,
        "no_model": setup.mismatch is None
        and not any(each.tracker or each.photo_scale for each in setup.stations),
        "unknown_start": any(stations.unknown_start(state.stations[wear.station]) for wear in wears),
        "wrong_tool": is_active(state, "wrong_tool"),
        "stroke_fault": is_active(state, "stroke_fault"),
        "friction": state.watch.friction,
        "sensors_disagree": is_active(state, "sensors_disagree"),
    }
    state.after_gap = False
    quality += [word for word, holds in conditions.items() if holds]
    result = StrokeResult(
        stroke.time_s,
        state.name,
        state.life,
        state.stroke,
        setup.model_id,
        state.context,
        *measure_forces(cleaned.curves if cleaned else None, setup.signal),
        wear=min(wears, key=urgency),
        stations=wears,
        anomalies=tuple(Anomaly(kind, setup.signal.channels[i]) for i, kind in verdict.faults.items()),
        quality=tuple(quality),
    )
    return [result, *results]


def stroke_flaws(stroke: Stroke, signal: Signal) -> tuple[str, ...]:
    return ("too_short",) if stroke.samples.shape[1] < MIN_SAMPLES else flaws(stroke.samples, signal)


def report_stations(setup: Setup, state: ToolState) -> tuple[Wear, ...]:
    faulty = state.alarms["stroke_fault"].stations if is_active(state, "stroke_fault") else ()
    wears = []
    for station in setup.stations:
        own = state.stations[station.name]
        # A station that has never had a stroke that fits has nothing to hold on to.
        unproven = own.misfits > 0 and not (
            own.reading is not None or (own.track and own.track.evidence_seen)
        )
        trusted = not (_wrong_tool(state, station.name) or unproven or station.name in faulty)
        by_force = stations.report(station, own, teaching=state.watch.teaching, trusted=trusted)
        wears.append(with_camera(station, own, by_force))
    return tuple(wears)


def urgency(wear: Wear) -> tuple[float, float]:
    """Sorts the station nearest its limit first."""
    share = wear.for_limits / wear.limit if wear.for_limits is not None and wear.limit else -1.0
    return -share, -(wear.index or 0.0)


def wrong_tool_alarm(setup: Setup, state: ToolState, time_s: float) -> list[Alarm]:
    wrong = tuple(station.name for station in setup.stations if _wrong_tool(state, station.name))
    message = None
    if wrong:
        cause = "is unlike the taught strokes" if state.foreign else state.stations[wrong[0]].misfit
        message = f"The signal of station {wrong[0]} {cause}. If the tool was swapped or reground, say so."
    return set_alarm(state, "wrong_tool", message, time_s, wrong)


def _wrong_tool(state: ToolState, station: str) -> bool:
    return state.foreign or state.stations[station].wrong_tool


def _count(setup: Setup, state: ToolState, stroke: Stroke) -> None:
    state.stroke += stroke.elapsed
    followed = {station.name for station in setup.stations}
    for name, each in state.stations.items():
        each.stroke += stroke.elapsed
        if name not in followed:  # it wears on while another bundle, or none, is in use
            each.unseen += stroke.elapsed
    if state.running and stroke.period_s is None:
        state.watch.coil_expected = COIL_STROKES
    state.running = stroke.period_s is not None
    state.period_s = stroke.period_s or state.period_s


def _feed_stations(setup: Setup, state: ToolState, stroke: Cleaned, verdict: Verdict, elapsed: int) -> bool:
    """A fault on one channel keeps the stroke only from the stations that use it."""
    all_fit = True
    in_order = setup.model_channels in ([], list(range(len(stroke.curves))))
    for_model = stroke if in_order else Cleaned(*(each[setup.model_channels] for each in stroke))
    for station in setup.stations:
        own = state.stations[station.name]
        if any(channel in verdict.faults for channel in station.channels):
            own.unseen += elapsed - 1
        elif not stations.take_stroke(station, own, for_model, setup.signal.sample_rate_hz, elapsed):
            all_fit = False
        elif verdict.taught:
            own.index = index.rebase(own.index)
        elif not state.watch.teaching:
            stations.follow_index(station, own, stroke.curves, verdict.looks)
    return all_fit


def _watch_results(setup: Setup, state: ToolState, verdict: Verdict, time_s: float) -> list[Result]:
    results: list[Result] = []
    if verdict.taught:
        watched = [setup.signal.channels[i] for i in state.watch.channels]
        message = (
            f"Watching {', '.join(watched)}."
            if watched
            else "No channel's curve repeats, so none is watched."
        )
        results.append(Notice("taught", message, time_s))
    if verdict.coil_gain is not None:
        step_pct = round(100 * (verdict.coil_gain - 1), 1)
        message = f"The force stepped by {step_pct:+g} %, as with a new coil. The envelope is centred again."
        results.append(Notice("recentred", message, time_s, {"step_pct": step_pct}))
    state.faulty = min(LASTING_STROKES, state.faulty + 1) if verdict.faults else max(0, state.faulty - 1)
    if state.faulty == LASTING_STROKES:
        found = ", ".join(
            f"{k.replace('_', ' ')} on {setup.signal.channels[i]}" for i, k in verdict.faults.items()
        )
        hit = tuple(each.name for each in setup.stations if set(each.channels) & set(verdict.faults))
        results += set_alarm(
            state,
            "stroke_fault",
            f"Stroke after stroke shows {found}. Check the tool and its sensors.",
            time_s,
            hit,
        )
        everywhere = len(verdict.faults) == len(verdict.looks)
        state.foreign |= everywhere and "empty_stroke" not in verdict.faults.values()
    elif state.faulty == 0:
        results += set_alarm(state, "stroke_fault", None, time_s)
        state.foreign = False
    return [*results, *set_alarm(state, "friction", _FRICTION if state.watch.friction else None, time_s)]
