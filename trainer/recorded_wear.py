"""The inspections of recorded lives: those told to the agent, and those of a table added afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.pipeline.setup import MAIN_STATION
from edge_agent.recordings.contents import StationLife
from edge_agent.recordings.layout import life_name
from edge_agent.recordings.lives import RecordedLife
from edge_agent.recordings.survey import note, recordings_under
from edge_agent.wear.growth import convert
from trainer.inspections import read_inspections, tables_among

_UNNAMED = "wear"


@dataclass(frozen=True, slots=True)
class Measured:
    life: str  # of the tool
    station: str
    stroke: int  # of that life; 0 is before its first
    wear: float
    unit: str
    quantity: str
    table: Path | None = None
    photo: tuple[str, int] | None = (
        None  # at a press that counts no strokes: its folder, and its photos so far
    )


def inspections_in(path: Path, lives: Sequence[RecordedLife]) -> list[Measured]:
    """Of two at one stroke the later stands, and a table's before the agent's. So a slip can be corrected."""
    found = [
        Measured(
            life.name,
            str(detail["station"]),
            entry.first + entry.shift,
            float(detail["wear"] or 0),
            str(detail["unit"]),
            str(detail["quantity"] or _UNNAMED),
            photo=None if life.is_counted else (entry.origin, entry.record.photo),
        )
        for life in lives
        for entry in life.of_kind("inspection")
        for detail in [entry.record.detail]
    ]
    for folder in dict.fromkeys(each.resolve() for each in (*recordings_under(path), path)):
        for table in tables_among(sorted(folder.iterdir())):
            found += _from_table(table, lives)
    return list({(each.life, each.station, each.stroke, each.photo): each for each in found}.values())


def on_one_scale(measured: Sequence[Measured]) -> list[Measured]:
    """In the latest one's unit, and with its quantity named where any names it."""
    if not measured:
        return []
    if tabled := next((each for each in reversed(measured) if each.table), None):
        fitting = [each for each in measured if each.table or _agree(each, tabled)]
        if left_out := len(measured) - len(fitting):
            note(
                f"{left_out} recorded inspections are not of what {tabled.table} measures, and are left out."
            )
        measured = fitting
    named = next((each for each in measured if each.quantity != _UNNAMED), measured[-1])
    if other := next((each for each in measured if not _agree(each, named)), None):
        raise InputError(
            f"Some inspections are of {named.quantity} in {named.unit}, and some of {other.quantity} in "
            f"{other.unit}. List those to use in one inspections.csv, whose wear column then decides."
        )
    unit = measured[-1].unit
    return [
        replace(each, wear=convert(each.wear, each.unit, unit) or 0.0, unit=unit, quantity=named.quantity)
        for each in measured
    ]


def without_untold_regrinds(
    lives: Sequence[RecordedLife], measured: Sequence[Measured]
) -> list[RecordedLife]:
    """Wear does not fall. Where it seems to, nothing tells when the tool was reground or swapped."""
    fallen = set()
    in_order = sorted(
        measured, key=lambda each: (each.life, each.station, each.stroke, each.photo or ("", 0))
    )
    for before, after in pairwise(in_order):
        if (before.life, before.station) == (after.life, after.station) and _agree(before, after):
            wear = convert(after.wear, after.unit, before.unit) or 0.0
            most = max(each.wear for each in measured if each.unit == before.unit)
            if before.wear - wear > max(before.wear / 2, most / 4):
                fallen.add(after.life)
                note(
                    f"The wear of {after.life} falls from {before.wear:g} to {wear:g} {before.unit} at "
                    f"stroke {after.stroke} with no regrind, so it is left out. Correct any slip in a table."
                )
    return [life for life in lives if life.name not in fallen]


def station_life(life: RecordedLife, station: str) -> StationLife:
    """A station that was not reground with another goes on through several lives of the tool."""
    own = life.stations.get(station)
    return (
        StationLife(life=life_name(own.life), offset=own.offset)
        if own
        else StationLife(life=life.name, offset=0)
    )


def seen_from(
    life: RecordedLife, measured: Sequence[Measured], lives: Sequence[RecordedLife]
) -> list[Measured]:
    """The inspections of the lives that this life's stations are in, counted in this life's strokes."""
    by_name, seen = {each.name: each for each in lives}, []
    for each in measured:
        here, there = station_life(life, each.station), station_life(by_name[each.life], each.station)
        if each.life == life.name or (here.life == there.life and each.photo is None):
            seen.append(replace(each, stroke=each.stroke + there.offset - here.offset))
    return seen


def _agree(one: Measured, other: Measured) -> bool:
    return len({one.quantity, other.quantity} - {_UNNAMED}) < 2 and bool(convert(1.0, one.unit, other.unit))


def _from_table(file: Path, lives: Sequence[RecordedLife]) -> list[Measured]:
    table, by_name, found = read_inspections(file), {life.name.casefold(): life for life in lives}, []
    for row in table.readings:
        life = by_name.get(row.run.casefold()) or by_name.get(life_name(row.run).casefold())
        if life is None:
            note(f"{file} names the run {row.run!r}, which is not among these recordings.")
            continue
        if not life.is_counted:
            raise InputError(
                f"{file}: nothing counted the strokes of {life.name}, so its rows have no place."
            )
        stations = {name.casefold(): name for name in life.stations or [MAIN_STATION]}
        if row.station is None and len(stations) > 1:
            raise InputError(f"{file} needs a `station` on each row: one of {', '.join(stations.values())}.")
        station = stations.get(row.station.casefold(), row.station) if row.station else stations.popitem()[1]
        # A table counts a new tool as 1, where the agent says 0.
        stroke = 0 if row.stroke == 1 else row.stroke
        found.append(Measured(life.name, station, stroke, row.wear, table.unit, table.quantity, file))
    if not found:
        raise InputError(f"{file} names none of the recorded runs. `edge-agent recordings list` shows them.")
    return found
