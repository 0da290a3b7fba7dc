"""An Excel workbook's sheets as the rows of text that a CSV file would give."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.readers.cells import decimal_mark, marks_that_fit
from edge_agent.readers.libraries import library_errors
from edge_agent.readers.table import Row, Table

_MOST_UNPACKED_BYTES = 200_000_000
_MOST_CELLS = 20_000_000
_CELL = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)(\d+)["'][^<>]*(?<!/)>""")


@dataclass(frozen=True, slots=True)
class Sheet(Table):
    name: str = ""
    filled_rows: tuple[Row, ...] = ()

    def rows(self) -> Iterator[Row]:
        return (Row(line, list(cells)) for line, cells in self.filled_rows)

    def fault(self, line: int, sentence: str) -> InputError:
        return InputError(f"{self.path}, sheet {self.name!r}, row {line}: {sentence}.")


def open_sheets(path: Path) -> list[Table]:
    """The visible sheets that hold anything."""
    sheets: list[Table] = []
    with library_errors(path, "Excel"):
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        if zipfile.is_zipfile(path):
            _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            for about in book.sheets_metadata:
                if (about.typ, about.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
                    sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                    values = sheet.to_python(preserve_errors=True)
                    if rows := tuple(_rows(values, 1 + (sheet.start or (0, 0))[0])):
                        typed = (cell for row in values[:2000] for cell in row if isinstance(cell, str))
                        sheets.append(Sheet(path, "", "", decimal_mark(typed), about.name, rows))
    if not sheets:
        raise InputError(f"{path} is empty.")
    return sheets


def _check_size(path: Path) -> None:
    """The library allocates the whole rectangle up to a sheet's farthest cell."""
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{path} is no Excel workbook. Save it as .xlsx or CSV.")
        members = [member for member in archive.infolist() if not member.filename.startswith("xl/media/")]
        if sum(member.file_size for member in members) > _MOST_UNPACKED_BYTES:
            raise InputError(f"{path} unpacks to over {_MOST_UNPACKED_BYTES // 10**6} MB, the limit.")
        for member in members:
            height = width = 0
            with archive.open(member) as file:
                for cell in _CELL.finditer(file.read(member.file_size)):
                    column = sum(26**i * (letter - 64) for i, letter in enumerate(cell[1].upper()[:-5:-1]))
                    height, width = max(height, int(cell[2])), max(width, column)
            if height * width > _MOST_CELLS:
                raise InputError(
                    f"{path} has a sheet of {height:,} rows and {width:,} columns. Delete its stray cells."
                )


def _rows(values: Sequence[Sequence[object]], first_line: int) -> Iterator[Row]:
    for line, row in enumerate(values, first_line):
        cells = [_text(value) for value in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(line, cells)


def _text(value: object) -> str:
    if isinstance(value, float):
        text = f"{value:.15g}"
        # A number cell is never in doubt, so 1.234 must not look like a thousand.
        return text + "0" if "." in text and len(marks_that_fit(text)) == 2 else text
    if isinstance(value, datetime):
        return value.isoformat(" ")
    return str(getattr(value, "value", value)).strip()  # an error cell's value is as in #DIV/0!
