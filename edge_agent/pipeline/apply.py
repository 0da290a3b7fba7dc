"""What each command does to the tool's state. One that cannot apply raises before anything changes."""

import math
from dataclasses import replace
from typing import assert_never

from edge_agent.errors import InputError
from edge_agent.pipeline import commands
from edge_agent.pipeline import station as stations
from edge_agent.pipeline.alarms import is_active, set_alarm
from edge_agent.pipeline.setup import Setup, Station
from edge_agent.pipeline.state import Anchor, EarlierLife, StationState, ToolState
from edge_agent.results import Context, Detail, Notice, Result
from edge_agent.watch.monitor import COIL_STROKES, Watch
from edge_agent.wear import index


def apply(setup: Setup, state: ToolState, command: commands.Command) -> list[Result]:
    time_s = command.time_s
    match command:
        case commands.Regrind():
            return _regrind(setup, state, command)
        case commands.UndoRegrind():
            return _undo_regrind(state, time_s)
        case commands.Inspect():
            return _inspect(setup, state, command)
        case commands.SetContext():
            return _set_context(state, command)
        case commands.Teach():
            return [Notice("teaching", "Teaching the envelope again.", time_s), *teach_again(state, time_s)]
        case commands.SetupMode():
            state.setup_mode, state.watch.coil_expected = command.on, COIL_STROKES
            return [Notice("setup_mode", f"Setup mode is {'on' if command.on else 'off'}.", time_s)]
        case commands.Remount():
            # The envelope stays: it is what tells a wrong or broken tool from the one that was named.
            state.watch.coil_expected = COIL_STROKES
            for own in state.stations.values():
                own.index = index.rebase(own.index)
            return []
        case commands.Acknowledge():
            if not is_active(state, command.alarm):
                raise InputError(f"The alarm {command.alarm!r} is not active.")
            state.alarms[command.alarm] = replace(state.alarms[command.alarm], acknowledged=True)
            return [state.alarms[command.alarm]]
        case _:
            assert_never(command)


def teach_again(state: ToolState, time_s: float) -> list[Result]:
    """Forgets the envelope and what was judged by it. Wear and index carry on."""
    state.watch, state.faulty, state.foreign = Watch(), 0, False
    return [alarm for name in ("stroke_fault", "friction") for alarm in set_alarm(state, name, None, time_s)]


def _find(setup: Setup, name: str | None) -> tuple[Station, ...]:
    found = tuple(each for each in setup.stations if name is None or each.name.casefold() == name.casefold())
    if not found:
        known = ", ".join(each.name for each in setup.stations)
        raise InputError(f"This tool has no station {name!r}. Its stations are {known}.")
    return found


def _regrind(setup: Setup, state: ToolState, command: commands.Regrind) -> list[Result]:
    ground = _find(setup, command.station)
    whole = len(ground) == len(setup.stations)
    names = list(state.stations) if whole else [each.name for each in ground]
    replaced = {name: state.stations.pop(name) for name in names}
    state.earlier = EarlierLife(state.life, state.stroke, state.began_new, replaced)
    state.life, state.stroke, state.began_new = command.life, 0, whole
    for station in ground:
        state.stations[station.name] = stations.adopt_model(
            station, StationState(command.life, Anchor(new=True))
        )
    what = f"Station {ground[0].name}" if command.station else "The tool"
    detail: Detail = {"station": command.station, "from_new": whole}
    notice = Notice("regrind", f"{what} was reground.", command.time_s, detail)
    return [notice, *teach_again(state, command.time_s)]


def _undo_regrind(state: ToolState, time_s: float) -> list[Result]:
    earlier = state.earlier
    if earlier is None:
        raise InputError("There is no regrind to undo.")
    for name, own in earlier.stations.items():
        own.stroke += state.stroke
        own.unseen += state.stroke
        own.index = index.rebase(own.index)
        state.stations[name] = own
    detail: Detail = {"undone": state.life, "after_stroke": earlier.stroke}
    state.life, state.stroke, state.began_new = earlier.life, earlier.stroke + state.stroke, earlier.began_new
    state.earlier = None
    return [Notice("regrind_undone", "The last regrind was taken back.", time_s, detail)]


def _inspect(setup: Setup, state: ToolState, command: commands.Inspect) -> list[Result]:
    station, *others = _find(setup, command.station)
    if others:
        raise InputError(f"Name the station that was inspected: {', '.join(s.name for s in setup.stations)}.")
    if not (math.isfinite(command.wear) and command.wear >= 0):
        raise InputError(f"A wear of {command.wear:g} cannot have been measured.")
    own, scale = (
        state.stations[station.name],
        station.tracker.growth if station.tracker else station.photo_scale,
    )
    stations.inspect(station, own, command.wear, command.unit)
    message = f"Station {station.name} was measured at {command.wear:g} {command.unit}."
    detail: Detail = {"station": station.name, "wear": command.wear, "unit": command.unit}
    detail |= {"quantity": scale.quantity if scale else None, "from_new": state.began_new}
    detail |= {"station_life": own.life, "station_stroke": own.stroke}
    return [Notice("inspection", message, command.time_s, detail)]


def _set_context(state: ToolState, command: commands.SetContext) -> list[Result]:
    old = state.context
    state.context = Context(
        old.job if command.job is None else command.job or None,
        old.coil if command.coil is None else command.coil or None,
    )
    if state.context.coil != old.coil:
        state.watch.coil_expected = COIL_STROKES
    message = f"Job {state.context.job or 'none'}, coil {state.context.coil or 'none'}."
    return [
        Notice("context", message, command.time_s, {"job": state.context.job, "coil": state.context.coil})
    ]
