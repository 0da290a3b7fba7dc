"""Wear as the toolroom measured it: `run,stroke[,station],wear_um`."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.readers.cells import parse_count, parse_number
from edge_agent.readers.columns import NamedTable, read_named_table
from edge_agent.readers.headings import split_heading

_UNITS = {"um": "um", "mm": "mm", "pct": "pct", "%": "pct"}


@dataclass(frozen=True, slots=True)
class Inspection:
    run: str
    station: str | None
    stroke: int  # counted from 1
    wear: float


@dataclass(frozen=True, slots=True)
class Inspections:
    unit: str  # um, mm or pct
    quantity: str  # what was measured, such as edge_radius
    readings: tuple[Inspection, ...]  # in the file's order


def read_inspections(path: Path) -> Inspections:
    """A row with an empty wear cell is an inspection that was not made, and is left out."""
    named = read_named_table(path, ("run", "stroke"))
    table = named.table
    column, quantity, unit = _wear_column(named)
    readings = []
    for line, cells in named.records:
        wear = table.parse(line, cells[column], parse_number)
        if math.isnan(wear):
            continue
        if not cells["run"]:
            raise table.fault(line, "the run is empty. Name the recording on every row")
        stroke = table.parse(line, cells["stroke"], parse_count)
        if stroke < 1:
            raise table.fault(line, f"the stroke is {stroke}, but strokes count from 1. A new tool is at 1")
        if wear < 0 or math.isinf(wear) or (unit == "pct" and wear > 100):
            raise table.fault(line, f"a wear of {wear:g} {unit} is not possible")
        readings.append(Inspection(cells["run"], cells.get("station") or None, stroke, wear))
    if not readings:
        raise InputError(f"{path} holds no inspection.")
    return Inspections(unit, quantity, tuple(readings))


def _wear_column(named: NamedTable) -> tuple[str, str, str]:
    """Its heading, quantity and unit."""
    found = [
        (column, re.sub(r"[\s_-]+", "_", name) or "wear", _UNITS[unit])
        for column in named.columns
        for name, unit in [split_heading(column)]
        if unit in _UNITS
    ]
    if len(found) != 1:
        fault = f"{' and '.join(f[0] for f in found)} could each be the wear" if found else "no wear column"
        raise named.table.fault(
            named.header_line, f"{fault}. Exactly one name must end in _um, _mm or _pct, as in wear_um"
        )
    return found[0]
