"""Where the samples of a text file start, and what its columns are called."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from edge_agent.errors import InputError
from edge_agent.readers.cells import is_missing, marks_that_fit, parse_clock_time
from edge_agent.readers.headings import is_unit
from edge_agent.readers.table import Row, Table

_CELLS_JUDGED = 32  # enough to tell a header from a stroke
_DAY = re.compile(r"\d{1,4}([-./])\d\d?\1\d{1,4}($|[ T])")
_DECORATED = re.compile(r"\([\d.,]+\)|[\d.,]+-|#[A-Z/0]+[!?]|[+-]?[\d.,]+ ?(?P<unit>[^\d.,]+)")


@dataclass(frozen=True, slots=True)
class Header:
    headings: list[str]  # with the unit row joined on; empty if the file has none
    text_columns: frozenset[int]  # comments, labels and dates
    rows: list[Row]  # the first rows of samples
    facts: dict[str, str]  # from title rows such as `Sample rate: 10 kHz`


def find_header(table: Table, head: list[Row], *, ragged: bool) -> Header:
    """`ragged` rows may differ in length, so a header need not be as wide as they are."""
    later = head[len(head) // 2 :][-50:]
    counts = Counter(i for row in later for i in _text_cells(row))
    filled = Counter(i for row in later for i, cell in enumerate(row.cells[:_CELLS_JUDGED]) if cell)
    text_columns = frozenset(i for i, count in counts.items() if 2 * count > filled[i])
    start = next((i for i, row in enumerate(head) if _holds_samples(row, text_columns)), None)
    if start is None:
        raise InputError(f"{table.path} holds no rows of numbers.")
    has_names = start > 0 and len(head[start - 1].cells) == len(head[start].cells)
    if not has_names and start + 1 < len(head) and _numbers_its_columns(head[start], head[start + 1]):
        return Header(
            [""] * len(head[start].cells), text_columns, head[start + 1 :], _facts(table, head[:start])
        )
    rows, above = head[start:], [row.cells for row in head[max(0, start - 2) : start]]
    if above and sum(bool(marks_that_fit(cell)) for cell in above[-1]) > max(1, len(above[-1]) / 2):
        if not _numbers_its_columns(Row(0, ["", *above[-1][1:]]), rows[0]):
            start_line, cells = head[start - 1]
            cell = cells[min(_text_cells(head[start - 1]) - text_columns)]
            raise table.fault(start_line, f"{cell[:40]!r} is not a number. Correct it, or delete the line")
        above[-1] = [above[-1][0], *[""] * (len(above[-1]) - 1)]
    above = [cells[1:] if cells[0] == "#" and table.separator == " " else cells for cells in above]
    units = above.pop() if above and _is_unit_row(above[-1]) else []
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    names = above[-1] if above and len(above[-1]) >= (min(width, 8) if ragged else width) else []
    if sum(bool(marks_that_fit(name)) for name in names) == 1 and len(names) == 2:
        names = []  # a setting, such as "Samples;4000"
    units = [unit.strip("[]()") for unit in units]
    headings = [
        f"{name.lstrip('# ')} [{unit}]" if unit.strip("-") else name.lstrip("# ")
        for name, unit in zip_longest(names, units, fillvalue="")
    ]
    titles = head[: start - bool(names) - bool(units)]
    return Header(headings, text_columns, rows, _facts(table, titles))


def _facts(table: Table, titles: list[Row]) -> dict[str, str]:
    lines = (table.separator.join(cells)[:300].lstrip("#% ") for _, cells in titles)
    pairs = (re.fullmatch(r"([^:=;,|\t\d]+)[:=;,|\t ]+(.+)", line) for line in lines)
    return {pair[1].strip(): re.sub(r"[;|\t]|,(?!\d)", " ", pair[2]).strip() for pair in pairs if pair}


def date_in(cells: list[str]) -> str | None:
    """A row's date and time, from one cell or two."""
    days = [cell for cell in cells if _DAY.match(cell)]
    times = [cell for cell in cells if parse_clock_time(cell) is not None]
    return " ".join(dict.fromkeys(days[:1] + times[:1])) if days and times else None


def _text_cells(row: Row) -> set[int]:
    return {
        i
        for i, cell in enumerate(row.cells[:_CELLS_JUDGED])
        if not (is_missing(cell) or _is_meant_as_number(cell) or parse_clock_time(cell) is not None)
    }


def _is_meant_as_number(cell: str) -> bool:
    """Also `12 kN`, `12-` and `#DIV/0!`: they get an error, where text would be passed over in silence."""
    match = _DECORATED.fullmatch(cell)
    return bool(marks_that_fit(cell) or (match and is_unit(match["unit"] or "kN")))


def _holds_samples(row: Row, text_columns: frozenset[int]) -> bool:
    cells = row.cells[:_CELLS_JUDGED]
    has_sample = any(_is_meant_as_number(cell) or (len(cell) > 2 and is_missing(cell)) for cell in cells)
    return has_sample and _text_cells(row) <= text_columns


def _numbers_its_columns(row: Row, following: Row) -> bool:
    """Whether the row is a header such as pandas writes: `0,1,2` or `,0,1,2`."""
    cells = row.cells if row.cells[0] else row.cells[1:]
    if not all(cell.isdecimal() for cell in cells) or cells[0] not in ("0", "1"):
        return False
    if any(int(later) != int(earlier) + 1 for earlier, later in pairwise(cells)):
        return False
    samples_have_decimals = not all(cell.lstrip("-").isdecimal() for cell in following.cells)
    return len(cells) >= 4 or not row.cells[0] or (len(cells) > 1 and samples_have_decimals)


def _is_unit_row(cells: list[str]) -> bool:
    units = [cell for cell in cells if cell.strip("-")]
    known = [cell for cell in units if is_unit(cell) or cell[0] + cell[-1] in ("[]", "()")]
    short = all(len(cell) <= 4 for cell in units if cell not in known)
    return short and 2 * len(known) >= len(units)
