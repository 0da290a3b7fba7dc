"""The lines of an .lvm file, sorted into headers and rows of samples."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.readers.table import Table, open_text

log = logging.getLogger(__name__)

_TAG_LINE = re.compile(r"\n(?!NaN|Inf)[A-Za-z*]")
_MOST_TAGS = 1000


@dataclass(eq=False, slots=True)
class Segment:
    line: int
    names: list[str]  # one a column, from X_Value to Comment
    tags: dict[str, list[str]]  # each whole row, so that a value stands in its channel's column
    rows: int = 0


def open_lvm(path: Path) -> Table:
    table = open_text(path)
    top = "\n".join(next(table.chunks(), (1, []))[1][:50])
    separator = re.search(r"^Separator(.)", top, re.M)
    decimal = re.search(r"^Decimal_Separator.([.,])", top, re.M)
    return replace(table, separator=separator[1] if separator else "\t", decimal=decimal and decimal[1])


def segments_of(table: Table) -> Iterator[tuple[Segment, int, list[str]]]:
    """Runs of sample rows, each with its segment and the number of its first line."""
    segment, special, previous = None, False, None
    tags: dict[str, list[str]] = {}
    for line, chunk in table.chunks():
        plain = not _TAG_LINE.search("\n" + "\n".join(chunk))
        runs = [(False, chunk)] if plain else [(k, list(g)) for k, g in groupby(chunk, _is_tag)]
        for are_tags, lines in runs:
            for number, text in enumerate(lines if are_tags else (), line):
                cells = text.split(table.separator)
                special = cells[0] == "***Start_Special***" or (special and cells[0] != "***End_Special***")
                if cells[0] == "X_Value" and not special:
                    _check_complete(table, previous)
                    previous = segment = Segment(number, [cell for cell in cells if cell], tags)
                    tags = {}
                elif cells[0] == "Channels" and not special:
                    segment = None
                elif not special and len(tags) < _MOST_TAGS:
                    tags[cells[0]] = cells
            padding = table.separator + " "
            if not are_tags and not special and any(text.strip(padding) for text in lines):
                if segment is None:
                    raise table.fault(line, "samples stand before any X_Value line. Save them as .csv")
                if tags:
                    raise table.fault(line - 1, "this is neither a row of samples nor a segment's header")
                first = next(i for i, text in enumerate(lines) if text.strip(padding))
                segment.rows += len(lines) - sum(lines.count(e) for e in ("", table.separator))
                yield segment, line + first, lines[first:]
            line += len(lines)
    if segment is None or tags or table.last_lines()[-1]:
        raise InputError(f"{table.path} is truncated, or no LabVIEW measurement file.")
    _check_complete(table, segment)


def _is_tag(line: str) -> bool:
    return bool(_TAG_LINE.match("\n" + line[:3]))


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
