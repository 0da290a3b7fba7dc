"""Wear as the toolroom measured it: `run,stroke[,station],wear_um`, or `time,tool` for the first two."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.readers.cells import parse_count, parse_number
from edge_agent.readers.columns import NamedTable, read_named_table
from edge_agent.readers.headings import WEAR_UNITS, split_heading
from edge_agent.readers.table import WORKBOOKS
from trainer.dated_table import read_dated_table
from trainer.dates import Moment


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


@dataclass(frozen=True, slots=True)
class DatedInspection:
    where: str  # the file and line
    moment: Moment
    tool: str
    station: str | None
    wear: float


def tables_among(entries: Iterable[Path]) -> list[Path]:
    return [e for e in entries if e.is_file() and e.stem.casefold() in ("inspections", "inspection")]


def read_inspections(path: Path) -> Inspections:
    named = read_named_table(path, ("run", "stroke"))
    table, (scale, wears) = named.table, _wears(named)
    readings = []
    for line, cells in (record for record in named.records if record[0] in wears):
        if not cells["run"]:
            raise table.fault(line, "the run is empty. Name the recording on every row")
        stroke = table.parse(line, cells["stroke"], parse_count)
        if stroke < 1:
            raise table.fault(line, f"the stroke is {stroke}, but strokes count from 1. A new tool is at 1")
        readings.append(Inspection(cells["run"], cells.get("station") or None, stroke, wears[line]))
    return Inspections(*scale, tuple(readings))


def read_dated_inspections(path: Path) -> tuple[tuple[str, str], list[DatedInspection]]:
    """The unit and quantity, and the readings."""
    dated = read_dated_table(path, ("time", "tool"))
    scale, wears = _wears(dated.named)
    readings = []
    for (line, cells), moment in zip(dated.named.records, dated.moments, strict=True):
        if line in wears:
            moment = replace(moment, when=moment.when.replace(tzinfo=moment.when.tzinfo or dated.zone))
            tool, station = dated.cell(cells, "tool"), cells.get("station") or None
            readings.append(DatedInspection(f"{path}, line {line}", moment, tool, station, wears[line]))
    return scale, readings


def _wears(named: NamedTable) -> tuple[tuple[str, str], dict[int, float]]:
    """The unit and quantity, and each line's wear. An empty cell is an inspection that was not made."""
    table, (column, quantity, unit), wears = named.table, _wear_column(named), {}
    for line, cells in named.records:
        cell = re.sub(r"\s*%$", "", cells[column]) if unit == "pct" else cells[column]
        wear = table.parse(line, cell, parse_number)
        if wear < 0 or math.isinf(wear) or (unit == "pct" and wear > 100):
            raise table.fault(line, f"a wear of {wear:g} {unit} is not possible")
        if not math.isnan(wear):
            wears[line] = wear
    if not wears:
        raise InputError(f"{table.path} holds no inspection.")
    if unit == "pct" and table.path.suffix.lower() in WORKBOOKS and max(wears.values()) <= 1:
        raise table.fault(
            named.header_line, "Excel stores a cell shown as 12 % as 0.12. Write 12, as a plain number"
        )
    return (unit, quantity), wears


def _wear_column(named: NamedTable) -> tuple[str, str, str]:
    """Its heading, quantity and unit."""
    found = [
        (column, re.sub(r"[\s_-]+", "_", name) or "wear", WEAR_UNITS[unit])
        for column in named.columns
        for name, unit in [split_heading(column)]
        if unit in WEAR_UNITS
    ]
    if len(found) != 1:
        fault = f"{' and '.join(f[0] for f in found)} could each be the wear" if found else "no wear column"
        raise named.table.fault(
            named.header_line, f"{fault}. Exactly one name must end in _um, _mm or _pct, as in wear_um"
        )
    return found[0]
