"""Recordings in delimited text: which columns are samples, and which are times and labels."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge_agent.errors import InputError
from edge_agent.readers.cells import marks_that_fit, parse_clock_time, parse_count, parse_number
from edge_agent.readers.clock import counts_rows, is_ramp, measure_clock
from edge_agent.readers.contents import Contents, Layout, Piece
from edge_agent.readers.headings import SECONDS, fold, split_heading
from edge_agent.readers.table import Row, Table, open_table
from edge_agent.readers.text_header import Header, find_header
from edge_agent.readers.text_numbers import parse_cells, parse_lines, parse_stroke

_TIME = re.compile(r"t|x_value|zeit|(elapsed|relative)?[ _]?time([ _]?stamp)?|date[ _]?(time)?|seconds")
_STROKE = re.compile(r"(stroke|hub|cycle)([ _]?(no|nr|number|id)\.?)?")
_ROW_NUMBER = re.compile(r"(index|idx|row|sample|no|nr|id)([ _]?(no|nr|number|index))?\.?|unnamed: 0")
_COMMENT = re.compile(r"(comment|note|remark|event)s?|kommentar|bemerkung")


def read(path: Path, layout: Layout) -> Contents:
    table = open_table(path)
    if layout == "stream":
        table = _as_one_column(table)
    header = find_header(table, table.head(2000, 20_000), ragged=layout == "rows")
    return _rows(table, header) if layout == "rows" else _stream(table, header)


def holds_samples(path: Path) -> bool:
    """Whether a fair part of the file's start is numbers, as in no note."""
    try:
        cells = [cell for row in open_table(path).head(500, 2000) for cell in row.cells]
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


def _stream(table: Table, header: Header) -> Contents:
    filled = {i for row in header.rows for i, cell in enumerate(row.cells) if cell}
    width = max(max(filled) + 1, len(header.headings))
    headings = header.headings + [""] * (width - len(header.headings))
    named = {i for i, heading in enumerate(headings) if heading and not _is(_COMMENT, heading)}
    columns = sorted((filled | named) - header.text_columns)
    cells = header.rows[0].cells
    clock_times = [i for i in columns if i < len(cells) and parse_clock_time(cells[i]) is not None]
    times = [i for i in columns if _is_time(headings[i])] or clock_times
    times.sort(key=lambda i: i in clock_times)  # elapsed time is finer than the time of day
    counters = [i for i in columns if _is(_ROW_NUMBER, headings[i]) or _is(_STROKE, headings[i])]
    channels = [i for i in columns if i not in {*times, *clock_times, *counters}]
    while len(channels) > 1 and not split_heading(headings[channels[0]])[1]:
        values = parse_cells(table, header.rows, channels[:1], width)[:, 0]
        if not is_ramp(values):
            break
        column = channels.pop(0)
        times += [] if counts_rows(values) else [column]
    columns = channels + times[:1]

    def pieces() -> Iterator[Piece]:
        for first_line, lines in table.chunks(header.rows[0].line):
            values = parse_lines(table, first_line, lines, columns, width, clock_times)
            if len(values):
                yield Piece(values[:, : len(channels)], values[:, -1] if times else None)

    clock = None
    if times and (first_times := next(pieces()).times) is not None:
        unit = "s" if times[0] in clock_times else split_heading(headings[times[0]])[1]
        if unit and fold(unit) not in SECONDS:
            raise InputError(f"{table.path}: the time column is in {unit!r}. Save it in s, ms or µs.")
        clock = measure_clock(table.path, first_times, SECONDS[fold(unit)] if unit else None)
    return Contents(tuple(headings[i] for i in channels), pieces, clock)


def _rows(table: Table, header: Header) -> Contents:
    labels, stroke_column = 0, None  # the columns before the samples
    while all(labels < len(row.cells) for row in header.rows):
        heading = header.headings[labels] if labels < len(header.headings) else ""
        if _is(_STROKE, heading):
            stroke_column = labels
        elif not (
            labels in header.text_columns
            or _is_time(heading)
            or _is(_ROW_NUMBER, heading)
            or parse_clock_time(header.rows[0].cells[labels]) is not None
            or _numbers_the_rows(table, header.rows, labels)
        ):
            break
        labels += 1
    units = {split_heading(heading)[1] for heading in header.headings[labels:]}
    unit = units.pop() if len(units) == 1 else None

    def pieces() -> Iterator[Piece]:
        for first_line, lines in table.chunks(header.rows[0].line):
            for row in table.split(first_line, lines):
                number = None
                if stroke_column is not None and stroke_column < len(row.cells):
                    number = table.parse(row.line, row.cells[stroke_column], parse_count)
                yield Piece(parse_stroke(table, row.line, row.cells[labels:])[:, None], stroke=number)

    return Contents((f"[{unit}]" if unit else "",), pieces)


def _numbers_the_rows(table: Table, rows: list[Row], column: int) -> bool:
    values = np.array([table.parse(line, cells[column], parse_number) for line, cells in rows])
    return counts_rows(values) or (column == 0 and len(values) >= 10 and is_ramp(values))


def _is(kind: re.Pattern[str], heading: str) -> bool:
    return bool(kind.fullmatch(fold(split_heading(heading)[0])))


def _is_time(heading: str) -> bool:
    return _is(_TIME, heading) or fold(split_heading(heading)[1] or "") in SECONDS
