"""Raises and clears a tool's alarms. Each function gives the alarms that changed."""

from collections.abc import Sequence

from edge_agent.pipeline.setup import Station
from edge_agent.pipeline.state import ToolState
from edge_agent.results import Alarm, Wear

WEAR_ALARMS = ("wear_warning", "wear_limit")
_WEAR_HYSTERESIS = 0.1  # of the level: more than a new coil moves the estimate
_INDEX_HYSTERESIS = 0.3


def is_active(state: ToolState, name: str) -> bool:
    return name in state.alarms and state.alarms[name].active


def set_alarm(
    state: ToolState, name: str, message: str | None, time_s: float, stations: tuple[str, ...] = ()
) -> list[Alarm]:
    """A message raises the alarm, and None clears it. One that stands is sent again only for new stations."""
    if message is None:
        if not is_active(state, name):
            return []
        state.alarms[name] = Alarm(name, False, "Cleared.", time_s)
    elif is_active(state, name) and state.alarms[name].stations == stations:
        return []
    else:
        state.alarms[name] = Alarm(name, True, message, time_s, stations)
    return [state.alarms[name]]


def wear_alarms(
    state: ToolState, stations: Sequence[Station], wears: Sequence[Wear], time_s: float
) -> list[Alarm]:
    changed = []
    for name in WEAR_ALARMS:
        before = state.alarms[name].stations if is_active(state, name) else ()
        causes = {
            wear.station: cause
            for station, wear in zip(stations, wears, strict=True)
            if (cause := _cause(name, station, wear, was_raised=wear.station in before))
        }
        changed += set_alarm(state, name, " ".join(causes.values()) or None, time_s, tuple(causes))
    return changed + _disagreement(state, wears, time_s)


def _disagreement(state: ToolState, wears: Sequence[Wear], time_s: float) -> list[Alarm]:
    for wear in wears:
        if state.stations[wear.station].disagree and wear.force and wear.camera:
            message = (
                f"Station {wear.station} reads {wear.force.value:.3g} {wear.unit} by force and "
                f"{wear.camera.value:.3g} {wear.unit} by camera. Clean the lens, and inspect the punch."
            )
            return set_alarm(state, "sensors_disagree", message, time_s, (wear.station,))
    return set_alarm(state, "sensors_disagree", None, time_s)


def _cause(name: str, station: Station, wear: Wear, *, was_raised: bool) -> str | None:
    word, level = ("limit", station.limit) if name == "wear_limit" else ("warning level", station.warning)
    # Once raised, it stands until the wear is clearly below the level, and beyond doubt.
    value = wear.for_limits or 0
    held = value / (1 - _WEAR_HYSTERESIS), wear.high or 0
    if level and (max(held) if was_raised else value) >= level:
        return f"Station {wear.station} has reached its {word} of {level:.4g} {wear.unit}."
    index_level = station.index_warning if name == "wear_warning" else None
    if (
        index_level
        and wear.index is not None
        and wear.index >= index_level * (1 - _INDEX_HYSTERESIS * was_raised)
    ):
        return f"Station {wear.station} has reached the wear index {index_level:g}."
    # Wear does not go away while its figure is withheld.
    withheld = (level and wear.unit and wear.value is None) or (index_level and wear.index is None)
    if was_raised and withheld and wear.stroke > 0:
        return f"Station {wear.station} had reached its {word} when it was last measured."
    return None
