"""Numbers and times as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import date

_MISSING = {"", "nan", "-nan", "na", "n/a", "#n/a", "#nv", "null", "none", "-", "inf", "-inf", "+inf"}
_GROUPS = r"[1-9]\d{0,2}(?:[%s '\u2019]\d{3})+"
_READS_WITH = {
    mark: re.compile(rf"[+-]?(?:(?:\d+|{_GROUPS % other})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?")
    for mark, other in (".,", ",.")
}
_CLOCK_TIME = re.compile(
    r"(?:(\d{1,4}[-./]\d\d?[-./]\d{1,4})[ T]+)?(\d\d?):(\d\d):(\d\d(?:[.,]\d+)?)(Z|[+-][\d:]+)?"
)


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def marks_that_fit(cell: str) -> str:
    """The decimal marks with which the cell is a number: both for `12` and `1,234`, none for text."""
    plain = _plain(cell)
    return "".join(mark for mark, pattern in _READS_WITH.items() if pattern.fullmatch(plain))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that the cells prove, if they prove just one."""
    marked = [cell for cell in cells if "," in cell or "." in cell]
    if "," not in "".join(marked):
        return "." if any(marks_that_fit(cell) == "." for cell in marked) else None
    proven = set(map(marks_that_fit, marked)) & {".", ","}
    return proven.pop() if len(proven) == 1 else None


def parse_number(cell: str, decimal: str | None) -> float:
    """NaN for a missing value. Raises ValueError with the rest of a sentence that starts with the cell."""
    if is_missing(cell):
        return math.nan
    marks = marks_that_fit(cell)
    if not marks:
        raise ValueError("is not a number. Correct it, or leave the cell empty")
    if len(marks) == 2 and decimal is None and "," in cell:
        raise ValueError(_ambiguous(cell))
    mark = marks if len(marks) == 1 else decimal or "."
    return float(re.sub(rf"[^\deE+\-{mark}]", "", _plain(cell)).replace(",", "."))


def parse_count(cell: str, decimal: str | None) -> int:
    """A whole number, in which `1.403` can only be 1403."""
    readings = {parse_number(cell, mark) for mark in ".,"}
    whole = {reading for reading in readings if reading.is_integer()}
    if len(whole) == 2 and decimal is None:
        raise ValueError(_ambiguous(cell))
    if not whole:
        raise ValueError("is not a whole number")
    return int(whole.pop() if len(whole) == 1 else parse_number(cell, decimal))


def parse_clock_time(cell: str) -> float | None:
    """Seconds of a time such as `08:15:42.113`, with or without a date. None for anything else."""
    if not (match := _CLOCK_TIME.fullmatch(cell)):
        return None
    # Only steps matter, so a date whose day and month could be either way round is left out.
    days = 0
    if match[1] and re.fullmatch(r"\d{4}-\d\d-\d\d", match[1]):
        try:
            days = (date.fromisoformat(match[1]) - date(2020, 1, 1)).days  # small, to keep microseconds
        except ValueError:
            return None
    return ((days * 24 + int(match[2])) * 60 + int(match[3])) * 60 + float(match[4].replace(",", "."))


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")


def _ambiguous(cell: str) -> str:
    digits = re.sub("[.,]", "", cell)
    return f"could be {digits} or a decimal number. Write {digits}, or {cell}0 for the decimal"
