"""The one entry to the core, for `run`, `replay` and the trainer alike."""

import math

from edge_agent.pipeline.alarms import wear_alarms
from edge_agent.pipeline.apply import apply, teach_again
from edge_agent.pipeline.commands import Command
from edge_agent.pipeline.parts import take_part
from edge_agent.pipeline.setup import Setup
from edge_agent.pipeline.state import Anchor, StationState, ToolState
from edge_agent.pipeline.station import adopt_model
from edge_agent.pipeline.strokes import report_stations, take_stroke, urgency, wrong_tool_alarm
from edge_agent.results import Result, Wear
from edge_agent.types import Gap, PartSeen, Stroke
from edge_agent.watch.monitor import COIL_STROKES

_SHORTEST_PERIOD_S = 60 / 1500


def step(setup: Setup, state: ToolState, event: Stroke | PartSeen | Gap | Command) -> list[Result]:
    """Changes `state` in place. A stroke's or photo's own result comes first, then alarms and notices."""
    _adopt(setup, state)
    if isinstance(event, Stroke):
        if state.channels != setup.signal.channels:
            state.channels = setup.signal.channels
            cleared = teach_again(state, event.time_s)
            return [*take_stroke(setup, state, event), *cleared]
        return take_stroke(setup, state, event)
    if isinstance(event, PartSeen):
        return take_part(setup, state, event)
    if isinstance(event, Gap):
        _take_gap(setup, state, event)
        return []
    results = apply(setup, state, event)
    _adopt(setup, state)  # an undone regrind can bring back the state of an earlier bundle
    wears = report_stations(setup, state)
    return [
        *results,
        *wrong_tool_alarm(setup, state, event.time_s),
        *wear_alarms(state, setup.stations, wears, event.time_s),
    ]


def standing(setup: Setup, state: ToolState) -> tuple[Wear, ...]:
    """The stations as they are now, the one nearest its limit first."""
    _adopt(setup, state)
    return tuple(sorted(report_stations(setup, state), key=urgency))


def _adopt(setup: Setup, state: ToolState) -> None:
    """Brings the state in line with a bundle or stations that have changed. It keeps stations that left."""
    for station in setup.stations:
        own = state.stations.get(station.name)
        if own is None:
            own = StationState(state.life, Anchor(new=state.began_new), state.stroke)
        elif own.model == station.model_id:
            continue
        state.stations[station.name] = adopt_model(station, own)


def _take_gap(setup: Setup, state: ToolState, gap: Gap) -> None:
    state.after_gap, state.watch.coil_expected = True, COIL_STROKES
    period_s = state.period_s or _SHORTEST_PERIOD_S
    most_strokes = math.inf if gap.duration_s is None else max(0.0, gap.duration_s) / period_s
    for station in setup.stations:
        track = state.stations[station.name].track
        if station.tracker and track and state.stroke:
            station.tracker.unwatched(track, most_strokes)
