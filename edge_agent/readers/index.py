"""Which stroke each file is: from an index table, or from the files' names."""

import re
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path, PureWindowsPath

from edge_agent.errors import InputError
from edge_agent.readers.cells import parse_count
from edge_agent.readers.columns import read_named_table
from edge_agent.readers.formats import FORMATS, is_table
from edge_agent.readers.headings import fold
from edge_agent.readers.roles import STROKE
from edge_agent.readers.table import WORKBOOKS, first_rows

_INDEX_WORDS = "look_?up|index|list"
_INDEX_NAME = re.compile(rf"\D*|.*({_INDEX_WORDS}).*", re.I)
_TIME_OF_DAY = re.compile(r"[0-2]\d[0-5]\d[0-5]\d")


def find_index(path: Path) -> Path | None:
    """The path itself if it is an index, or the index in this folder."""
    if not path.is_dir():
        return path if _columns(path) else None
    found = [each for each in path.iterdir() if _INDEX_NAME.fullmatch(each.stem) and _columns(each)]
    if len(found) > 1:
        raise InputError(f"{found[0]} and {found[1]} both list stroke files. Name one, or keep one.")
    return found[0] if found else None


def _columns(path: Path) -> tuple[str, list[str]] | None:
    """The heading of the stroke numbers, and those of the columns that name recordings."""
    if not is_table(path):
        return None
    # A workbook is never a recording, so its fault would otherwise go unsaid.
    is_meant = path.suffix.lower() in WORKBOOKS and re.search(_INDEX_WORDS, path.stem, re.I)
    with suppress(*() if is_meant else (InputError,)):
        rows = first_rows(path)
        for i, (_, cells) in enumerate(rows):
            if stroke := next((fold(cell) for cell in cells if STROKE.fullmatch(fold(cell))), None):
                below = (pair for row in rows[i + 1 :] for pair in zip(cells, row.cells, strict=False))
                files = {
                    fold(name) for name, cell in below if PureWindowsPath(cell).suffix.lower() in FORMATS
                }
                return (stroke, sorted(files)) if files else None
    return None


def read_index(index: Path) -> tuple[list[Path], list[int], list[str]]:
    """The files in the order of their strokes, their stroke numbers, and notes."""
    stroke, columns = _columns(index) or ("stroke", ["file"])
    if len(columns) > 1:
        columns = [name for name in columns if re.search("force|sensor|kraft", name)] or columns
    if len(columns) > 1:
        raise InputError(
            f"{index}: {' and '.join(columns)} both name recordings. Head the right one 'force'."
        )
    named = read_named_table(index, (stroke, columns[0]))
    listing = cache(lambda folder: {entry.name.casefold(): entry for entry in folder.iterdir()})
    files: dict[int, Path] = {}
    absent = []
    for line, cells in named.records:
        if not (cell := cells[columns[0]]):
            continue
        number, relative = named.table.parse(line, cells[stroke], parse_count), PureWindowsPath(cell)
        if relative.anchor or ".." in relative.parts:
            raise named.table.fault(
                line, f"{cell[:80]!r} is not within the index's folder. Write it from there"
            )
        file: Path | None = index.parent
        for name in relative.parts:  # as on Windows, letter case does not count
            file = listing(file).get(name.casefold()) if file and file.is_dir() else None
        if file is None:
            absent.append(cell)
        elif not file.is_file() or not {file.suffix.lower(), file.resolve().suffix.lower()} <= FORMATS.keys():
            raise named.table.fault(line, f"{cell[:80]!r} is not a recording")
        elif files.setdefault(number, file) != file:
            raise named.table.fault(line, f"stroke {number} is listed twice. Give each life its own index")
    listed = f"{', '.join(repr(cell[:80]) for cell in absent[:5])}{' and more' * (len(absent) > 5)}"
    if not files:
        raise InputError(f"None of the files that {index} lists is there: {listed}.")
    if len(set(files.values())) < len(files):
        raise InputError(f"{index} lists one file for several strokes. Each file must be one stroke.")
    notes = [f"Skipped {len(absent)} listed files that are not there: {listed}."] * bool(absent)
    return [files[number] for number in sorted(files)], sorted(files), notes


def numbers_in_names(files: list[Path]) -> tuple[list[int], list[str]]:
    """Stroke numbers and notes. Names count if they differ in just one number that is no date or time."""
    counted = list(range(1, len(files) + 1))
    pieces = [re.split(r"(\d+)", file.stem.casefold()) for file in files]
    varying = [column for column in zip(*pieces, strict=False) if len(set(column)) > 1]
    if len(varying) != 1 or not all(cell.isdecimal() and len(cell) <= 8 for cell in varying[0]):
        return counted, []
    numbers = [int(cell) for cell in varying[0]]
    if any(later <= earlier for earlier, later in pairwise(numbers)):
        raise InputError(f"{files[0].parent} holds two files for one stroke. Keep one of each.")
    skipped = numbers[-1] - numbers[0] + 1 - len(numbers)
    if skipped and all(map(_TIME_OF_DAY.fullmatch, varying[0])):
        return counted, ["The file names look like times of day, so the strokes are taken as consecutive."]
    return numbers, [f"By the numbers in the file names, {skipped:,} strokes were not saved."] * bool(skipped)
