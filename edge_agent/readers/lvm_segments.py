"""The lines of an .lvm file, sorted into headers and rows of samples."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.readers.table import Table, count_of, open_text

log = logging.getLogger(__name__)

_TAG_LINE = re.compile(r"\n((?=[A-Za-z*])(?!NaN|Inf).*)")
_MOST_TAGS = 1000


@dataclass(eq=False, slots=True)
class Segment:
    line: int
    names: list[str]  # one a column, from X_Value to Comment
    tags: dict[str, list[str]]  # each whole row, so that a value stands in its channel's column
    rows: int = 0


def open_lvm(path: Path) -> Table:
    table = open_text(path)
    top = "\n".join(table.first_lines(50))
    separator = re.search(r"^Separator(.)", top, re.M)
    decimal = re.search(r"^Decimal_Separator.([.,])", top, re.M)
    return replace(table, separator=separator[1] if separator else "\t", decimal=decimal and decimal[1])


def segments_of(table: Table) -> Iterator[tuple[Segment, int, str]]:
    """Runs of sample rows, each with its segment and the number of its first line."""
    segment, special = None, False
    tags: dict[str, list[str]] = {}
    for line, text, is_tag in _runs(table):
        if is_tag:
            cells = text.split(table.separator)
            special = cells[0] == "***Start_Special***" or special
            if special:
                special = cells[0] != "***End_Special***"
            elif cells[0] == "X_Value":
                _check_complete(table, segment)
                segment, tags = Segment(line, [cell for cell in cells if cell], tags), {}
            elif len(tags) < _MOST_TAGS:
                tags[cells[0]] = cells
        elif not special and (filled := re.search(r"[^\s,]", text)):
            if segment is None:
                raise table.fault(line, "samples stand before any X_Value line. Save them as .csv")
            if tags:
                raise table.fault(line - 1, "this is neither a row of samples nor a segment's header")
            start = text.rfind("\n", 0, filled.start()) + 1
            rows = text[start:].rstrip("\n " + table.separator)
            segment.rows += count_of("\n", rows) + 1
            yield segment, line + text.count("\n", 0, start), rows
    if segment is None or tags or table.last_lines(1)[-1]:
        raise InputError(f"{table.path} is truncated, or no LabVIEW measurement file.")
    _check_complete(table, segment)


def _runs(table: Table) -> Iterator[tuple[int, str, bool]]:
    """Each line that starts with a tag, and the lines between two such."""
    for line, text in table.chunks():
        for i, run in enumerate(_TAG_LINE.split("\n" + text)):
            if run:
                yield line, run.removeprefix("\n"), bool(i % 2)
                line += 1 if i % 2 else count_of("\n", run)


def _check_complete(table: Table, segment: Segment | None) -> None:
    """Under a single header, Samples is the length of each block that LabVIEW appended."""
    counts = [int(cell) for cell in (segment.tags.get("Samples", []) if segment else []) if cell.isdecimal()]
    if segment and (stated := max(counts, default=0)):
        if segment.rows < stated:
            raise InputError(
                f"{table.path} is truncated: the header above line {segment.line} announces "
                f"{stated:,} samples, and {segment.rows:,} follow."
            )
        if segment.rows % stated:
            log.warning("%s may be truncated: its last block is shorter than its first.", table.path)
