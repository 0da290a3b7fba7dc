"""A table as rows of cells, whatever its encoding, separator and decimal mark."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

import charset_normalizer
import numpy as np

from edge_agent.errors import InputError
from edge_agent.readers.cells import decimal_mark, marks_that_fit

T = TypeVar("T")

WORKBOOKS = (".xlsx", ".xlsm", ".xls")
_CHUNK_CHARACTERS = 1 << 19
_LINES_JUDGED = 4000
_LONGEST_LINE = 1 << 25  # a stroke of 6 s at 100 kHz takes under half of this
# Left free, the detector takes a short Western file for Arabic or Chinese.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]


class Row(NamedTuple):
    line: int
    cells: list[str]  # stripped, and without empty cells at the end


@dataclass(frozen=True, slots=True)
class Table:
    path: Path
    encoding: str
    separator: str = ","
    decimal: str | None = None  # None where the file's first rows do not show it

    def chunks(self, first_line: int = 1) -> Iterator[tuple[int, str]]:
        """Some whole lines at a time, with the number of the first and without the last line break."""
        with self.path.open(encoding=self.encoding, errors="replace") as file:
            line = 1
            while text := file.read(_CHUNK_CHARACTERS):
                rest = file.readline(_LONGEST_LINE)
                if len(rest) == _LONGEST_LINE:
                    raise InputError(f"{self.path} has a line of over {_LONGEST_LINE:,} characters.")
                text = (text + rest).lstrip("\ufeff").removesuffix("\n")
                lines, skipped = count_of("\n", text) + 1, max(0, first_line - line)
                if skipped < lines:
                    yield line + skipped, text.split("\n", skipped)[-1]
                line += lines

    def first_lines(self, count: int) -> list[str]:
        return next(self.chunks(), (1, ""))[1].split("\n", count)[:count]

    def split(self, first_line: int, lines: list[str]) -> Iterator[Row]:
        """The rows that are not empty. A quoted cell may span lines."""
        if self.separator == " ":
            lines = [line.strip() for line in lines]
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        line = first_line
        try:
            for raw in reader:
                cells = [cell.strip() for cell in raw]
                while cells and not cells[-1]:
                    cells.pop()
                if cells:
                    yield Row(line, cells)
                line = first_line + reader.line_num
        except csv.Error as error:
            raise self.fault(line, f"this is not a row of a table ({error})") from error

    def rows(self) -> Iterator[Row]:
        for first_line, text in self.chunks():
            yield from self.split(first_line, text.split("\n"))

    def head(self, most_rows: int, most_cells: int) -> list[Row]:
        rows: list[Row] = []
        for row in islice(self.rows(), most_rows):
            rows.append(row)
            most_cells -= len(row.cells)
            if most_cells <= 0 and len(rows) >= 8:
                break
        return rows

    def last_lines(self, count: int) -> list[str]:
        """The last is empty if the file ends with a line break."""
        with self.path.open("rb") as file:
            mark = file.read(4)  # a byte-order mark
            for tail_bytes in (1 << 12, 1 << 22):
                file.seek(max(4, (self.path.stat().st_size - tail_bytes) // 4 * 4))
                text = (mark + file.read()).decode(self.encoding, "replace")
                if len(lines := text.replace("\r\n", "\n").replace("\r", "\n").split("\n")) > count:
                    break
        return lines[1:][-count:] or lines

    def parse(self, line: int, cell: str, parser: Callable[[str, str | None], T]) -> T:
        try:
            return parser(cell, self.decimal)
        except ValueError as error:
            raise self.fault(line, f"{cell[:40]!r} {error}") from error

    def fault(self, line: int, sentence: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {sentence}.")


def count_of(character: str, text: str) -> int:
    """For an ASCII character. Several times as fast as `str.count`."""
    return int(np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == ord(character)))


def open_table(path: Path, head_bytes: int = 1 << 16) -> Table:
    """A text file, whose encoding is judged on the first `head_bytes`, or a workbook's first sheet."""
    return open_tables(path, head_bytes)[0]


def open_tables(path: Path, head_bytes: int) -> list[Table]:
    if path.suffix.lower() in WORKBOOKS:
        from edge_agent.readers.workbook import open_sheets

        return open_sheets(path)
    return [open_text(path, head_bytes)]


def first_rows(path: Path) -> list[Row]:
    """Enough of each sheet to show its column names."""
    return [row for table in open_tables(path, 1 << 16) for row in table.head(40, 2000)]


def open_text(path: Path, head_bytes: int = 1 << 16) -> Table:
    try:
        with path.open("rb") as file:
            head = file.read(head_bytes)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    while len(head) == head_bytes and head[-1:] >= b"\x80":  # do not end within a character
        head_bytes -= 4
        head = head[:head_bytes]
    match = charset_normalizer.from_bytes(head, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if match is None or head.startswith(b"PK\x03\x04") or "\0" in str(match)[:1000]:
        raise InputError(f"{path} is not a text file. Save it as CSV.")
    table = Table(path, match.encoding)
    lines = [line for line in table.first_lines(_LINES_JUDGED) if re.search(r"\w", line)]
    if not lines:
        raise InputError(f"{path} is empty.")
    table = replace(table, separator=_separator(lines))
    cells = (cell for row in table.head(2000, 10_000) for cell in row.cells[:2000])
    return replace(table, decimal=decimal_mark(cells))


def _separator(lines: list[str]) -> str:
    """Judged on the later lines, which are past any title."""
    sample = [line[:300] for line in lines[len(lines) // 2 :][-20:]]
    # Commas and spaces also occur within numbers and names, so they are candidates only by default.
    sure = [mark for mark in ";\t|" if 2 * sum(mark in line for line in sample) > len(sample)]
    if len(sure) == 1:
        return sure[0]
    words = [line.split()[:8] for line in sample]
    if not sure and all(
        len(row) > 1 and all(w[-1] != "," and marks_that_fit(w) for w in row) for row in words
    ):
        return " "  # any comma is then a decimal one
    import clevercsv  # it takes a tenth of a second, which other formats are spared

    dialect = clevercsv.Detector().detect("\n".join(sample), delimiters=sure or [",", " "])
    return (dialect.delimiter if dialect else None) or ","
