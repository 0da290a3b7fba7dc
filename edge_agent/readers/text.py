"""Recordings in delimited text: which columns are samples, and which are times and labels."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge_agent.errors import InputError
from edge_agent.readers.cells import marks_that_fit, parse_clock_time, parse_count, parse_number
from edge_agent.readers.clock import counts_rows, is_ramp
from edge_agent.readers.contents import Contents, Layout, Piece
from edge_agent.readers.facts import stated_date, stated_rate_hz, stated_unit, with_unit
from edge_agent.readers.headings import split_heading
from edge_agent.readers.roles import ROW_NUMBER, STROKE, is_named, is_time
from edge_agent.readers.table import Row, Table, open_text
from edge_agent.readers.text_header import Header, date_in, find_header
from edge_agent.readers.text_numbers import check_ending, parse_stroke
from edge_agent.readers.text_stream import read_stream


def read(path: Path, layout: Layout, wanted: Sequence[str | int]) -> Contents:
    table = open_text(path)
    if layout == "stream":
        table = _as_one_column(table)
    header = find_header(table, table.head(2000, 20_000), ragged=layout == "rows")
    check_ending(table)
    return _rows(table, header) if layout == "rows" else read_stream(table, header)


def holds_samples(path: Path) -> bool:
    """Whether a fair part of the file's start is numbers, as in no note."""
    try:
        cells = [cell for row in open_text(path).head(500, 2000) for cell in row.cells]
    except InputError:
        return False
    return sum(bool(marks_that_fit(cell)) for cell in cells) > max(20, len(cells) / 4)


def _as_one_column(table: Table) -> Table:
    """`12,5` on every line is one column with a decimal comma, or two of whole numbers."""
    head = table.head(500, 2000)
    pairs = [row for row in head if re.fullmatch(r"[+-]?\d+(,\d+)?", ",".join(row.cells))]
    if table.separator != "," or not pairs or len(pairs) < len(head) - head.index(pairs[0]):
        return table
    above = head[: head.index(pairs[0])]
    pairs = [row for row in pairs if len(row.cells) == 2]
    if not pairs or (above and len(above[-1].cells) == 2):
        return table
    if above or any(row.cells[0] == "-0" or re.match(r"0\d", row.cells[1]) for row in pairs):
        return replace(table, separator=";", decimal=",")
    if counts_rows(np.array([float(row.cells[0]) for row in pairs])):
        return table
    example = ",".join(pairs[0].cells)
    raise table.fault(pairs[0].line, f"{example!r} could be one number or two. Add a line of column names")


def _rows(table: Table, header: Header) -> Contents:
    labels, stroke_column = 0, None  # the columns before the samples
    while all(labels < len(row.cells) for row in header.rows):
        heading = header.headings[labels] if labels < len(header.headings) else ""
        if is_named(STROKE, heading):
            stroke_column = labels
        elif not (
            labels in header.text_columns
            or is_time(heading)
            or is_named(ROW_NUMBER, heading)
            or parse_clock_time(header.rows[0].cells[labels]) is not None
            or _numbers_the_rows(table, header.rows, labels)
        ):
            break
        labels += 1
    units = {split_heading(heading)[1] for heading in header.headings[labels:]}
    unit = (units.pop() if len(units) == 1 else None) or stated_unit(header.facts)
    date = date_in(header.rows[0].cells[:labels]) or stated_date(header.facts)

    def pieces() -> Iterator[Piece]:
        for first_line, text in table.chunks(header.rows[0].line):
            for row in table.split(first_line, text.split("\n")):
                number = None
                if stroke_column is not None and stroke_column < len(row.cells):
                    number = table.parse(row.line, row.cells[stroke_column], parse_count)
                samples = parse_stroke(table, row.line, row.cells[labels:])[:, None]
                yield Piece(samples, stroke=number, date=date_in(row.cells[:labels]))

    return Contents((with_unit("", unit),), pieces, None, stated_rate_hz(header.facts), date)


def _numbers_the_rows(table: Table, rows: list[Row], column: int) -> bool:
    values = np.array([table.parse(line, cells[column], parse_number) for line, cells in rows])
    return counts_rows(values) or (column == 0 and len(values) >= 10 and is_ramp(values))
