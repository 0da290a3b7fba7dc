"""Lines of text to samples. Arrow or NumPy parses what is regular; the rest is read cell by cell."""

import re
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec

import numpy as np

from edge_agent.errors import InputError
from edge_agent.readers.cells import parse_clock_time, parse_number
from edge_agent.readers.table import Row, Table, count_of
from edge_agent.types import Floats

_HAS_ARROW = find_spec("pyarrow") is not None  # the agent's base install goes without it
_WORTH_ARROW_CHARACTERS = 1 << 18


def parse_lines(
    table: Table, first_line: int, text: str, columns: list[int], width: int, clock_times: list[int]
) -> Floats:
    """(rows, columns) of a table that is `width` cells wide."""
    if not clock_times and table.separator != " ":
        with suppress(ValueError):
            return _parse_regular(table, text, columns, width)
    lines = text.split("\n")
    if '""' in lines:  # an empty cell of a lone column, as opposed to an empty row
        lines = ["nan" if line == '""' else line for line in lines]
    try:
        text = _with_points(table, _filled(table, lines, width))
        if not text.strip():
            return np.empty((0, len(columns)))
        return np.loadtxt(
            text.split("\n"),
            delimiter=None if table.separator == " " else table.separator,
            usecols=columns,
            converters={i: _seconds for i in clock_times if i in columns} or None,
            comments=None,
            quotechar='"',
            ndmin=2,
        )
    except ValueError:
        return parse_cells(table, list(table.split(first_line, lines)), columns, width)


def _parse_regular(table: Table, text: str, columns: list[int], width: int) -> Floats:
    """Lines of equal width with a plain number in each of the columns. ValueError for any others."""
    mark, text = table.separator, _with_points(table, text)
    cells = text.partition("\n")[0].count(mark) + 1
    if not max(columns) < cells <= width or not text.strip():
        raise ValueError
    if len(text) >= _WORTH_ARROW_CHARACTERS and _HAS_ARROW:
        from edge_agent.readers.text_arrow import parse_with_arrow

        return parse_with_arrow(text, mark, columns, cells)
    values = np.loadtxt(
        text.split("\n"), delimiter=mark, usecols=columns, comments=None, quotechar='"', ndmin=2
    )
    if count_of(mark, text) != len(values) * (cells - 1):
        raise ValueError
    return values


def check_ending(table: Table) -> None:
    """Refuses a last line that has no line break and breaks the pattern of all the lines before it."""
    mark = None if table.separator == " " else table.separator
    *before, last = table.last_lines(30)
    rows = [line.split(mark) for line in before if line.strip()]
    if not last.strip() or len(rows) < 3:
        return
    cells, widths = last.split(mark), {len(row) for row in rows}
    decimals = {_decimals(row[-1]) for row in rows}
    is_short = len(widths) == 1 and len(cells) < min(widths)
    is_padded = len(rows) >= 20 and len(decimals) == 1 and any(row[-1].endswith("0") for row in rows)
    is_cut = is_padded and _decimals(cells[-1]) < min(decimals)
    if is_short or is_cut:
        raise InputError(f"{table.path} is truncated within its last line. Delete that line to use the rest.")


def _decimals(cell: str) -> int:
    return len(match[0]) if (match := re.search(r"[.,][\deE+-]*$", cell)) else 0


def parse_cells(table: Table, rows: list[Row], columns: Sequence[int], width: int) -> Floats:
    values = np.full((len(rows), len(columns)), np.nan)
    for i, (line, cells) in enumerate(rows):
        if len(cells) > width:
            raise table.fault(
                line, f"{len(cells)} cells, after rows of {width}. If each row is a stroke, use --layout rows"
            )
        for j, column in enumerate(columns):
            if column < len(cells):
                values[i, j] = table.parse(line, cells[column], _number_or_time)
    return values


def _number_or_time(cell: str, decimal: str | None) -> float:
    seconds = parse_clock_time(cell) if ":" in cell else None
    return parse_number(cell, decimal) if seconds is None else seconds


def parse_stroke(table: Table, line: int, cells: list[str]) -> Floats:
    if not cells:
        raise table.fault(line, "this stroke has no samples. Delete the line")
    try:
        return np.array(_with_points(table, "\n".join(cells)).split("\n"), dtype=np.float64)
    except ValueError:
        return np.array([table.parse(line, cell, parse_number) for cell in cells])


def _seconds(cell: str) -> float:
    return _number_or_time(cell.strip(), ".")


def _filled(table: Table, lines: list[str], width: int) -> str:
    """The lines without empty rows, and with `nan` in each empty cell. ValueError if one is too long."""
    mark = table.separator
    if mark == " ":
        if max(len(line.split()) for line in lines) > width:
            raise ValueError
        return "\n".join(lines)
    padding = mark + " "
    lines = [stripped for line in lines if (stripped := line.rstrip(padding))]
    counts = [line.count(mark) for line in lines]
    if max(counts, default=0) >= width:
        raise ValueError
    if min(counts, default=width) < width - 1:
        lines = [line + f"{mark}nan" * (width - 1 - n) for line, n in zip(lines, counts, strict=True)]
    text = "\n" + "\n".join(lines)
    for before in ("\n", mark, mark):  # twice, as neighbouring empty cells share a separator
        text = text.replace(before + mark, f"{before}nan{mark}")
    return text


def _with_points(table: Table, text: str) -> str:
    """The text with decimal points. ValueError if that takes more than a swap."""
    if table.decimal != ",":
        return text
    if "." in text or table.separator == ",":
        raise ValueError
    return text.replace(",", ".")
