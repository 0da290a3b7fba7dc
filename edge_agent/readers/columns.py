"""Tables that people keep by hand, such as inspections: found by their column names."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.readers.headings import fold, is_unit
from edge_agent.readers.table import Table, open_tables

_MOST_BYTES = 20_000_000
_TOTALS = {"total", "sum", "summe", "gesamt"}  # a spreadsheet's last row


@dataclass(frozen=True, slots=True)
class NamedTable:
    table: Table
    header_line: int
    columns: list[str]  # in lower case
    records: list[tuple[int, dict[str, str]]]  # each row's line, and its cells by column


def read_named_table(
    path: Path, required: Collection[str], role_of: Callable[[str], str] = str
) -> NamedTable:
    """The rows under the first line that names all `required` columns, as `role_of` spells them."""
    if path.is_file() and path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path} is larger than {_MOST_BYTES // 10**6} MB, the limit for such a table.")
    found = []
    for table in open_tables(path, _MOST_BYTES):
        rows = table.rows()
        if header := next(
            (row for row in rows if set(required) <= set(map(role_of, _columns(row.cells)))), None
        ):
            found.append((table, header, rows))
    if not found:
        raise InputError(f"{path} needs a header line with the columns {', '.join(required)}.")
    table, header, rows = found[-1]
    if len(found) > 1:
        raise table.fault(header.line, "an earlier sheet has such a table too. Join them, or hide one")
    columns = list(_columns(header.cells))
    if twice := next((name for name in columns if name and columns.count(name) > 1), None):
        raise table.fault(header.line, f"the column {twice!r} is there twice")
    records: list[tuple[int, dict[str, str]]] = []
    for line, cells in rows:
        if len(cells) > len(columns):
            raise table.fault(
                line, f"{len(cells)} cells under {len(columns)} column names. Quote a cell that has a comma"
            )
        cells += [""] * (len(columns) - len(cells))
        units = [cell.strip("[]()-") for cell in cells]
        if not records and all(is_unit(unit) for unit in units if unit):
            columns = [
                f"{name} [{fold(unit)}]" if unit and role_of(name) not in required else name
                for name, unit in zip(columns, units, strict=True)
            ]
        elif list(_columns(cells)) != columns:  # joined files repeat the header
            records.append((line, dict(zip(columns, cells, strict=True))))
    if records and _TOTALS & set(map(fold, records[-1][1].values())):
        records.pop()
    return NamedTable(table, header.line, columns, records)


def _columns(cells: list[str]) -> Iterator[str]:
    return (fold(cell.lstrip("# ")) for cell in cells)
