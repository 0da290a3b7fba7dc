import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from edge_agent.errors import InputError
from edge_agent.readers.columns import read_named_table
from edge_agent.readers.table import open_table
from trainer.inspections import Inspection, read_inspections


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_cells_are_the_text_that_a_csv_would_hold(tmp_path):
    row = [" a ", 5852, 0.1 + 0.2, datetime(2026, 3, 4, 6, 30), date(2026, 3, 4), None]
    table = open_table(workbook(tmp_path / "t.xlsx", one=[[], [], row]))
    assert list(table.rows()) == [(3, ["a", "5852", "0.3", "2026-03-04 06:30:00", "2026-03-04"])]


def test_inspections_are_found_on_their_sheet(tmp_path):
    rows = [["Toolroom"], [], ["Run", "Stroke", "Wear (µm)"], [7, 1, 1.234], [7, "1.400", "101,8"]]
    path = workbook(tmp_path / "inspections.xlsx", cover=[["Die 12"]], wear=rows)
    assert read_inspections(path).readings == (
        Inspection("7", None, 1, 1.234),
        Inspection("7", None, 1400, 101.8),
    )


@pytest.mark.parametrize(
    ("sheets", "reason"),
    [
        ({"a": [["run", "stroke", "wear_um"], ["x", 1, "#DIV/0!"]]}, "sheet 'a', row 2: '#DIV/0!'"),
        ({"a": [["run", "stroke"]], "b": [["run", "stroke"]]}, "an earlier sheet"),
        ({}, "is empty"),
    ],
)
def test_doubtful_workbooks_are_refused(tmp_path, sheets, reason):
    with pytest.raises(InputError, match=reason):
        read_inspections(workbook(tmp_path / "t.xlsx", **sheets))


def test_a_truncated_workbook_is_refused(tmp_path):
    path = workbook(tmp_path / "t.xlsx", one=[["run"]])
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(InputError, match=r"t\.xlsx is truncated"):
        read_named_table(path, ["run"])


def test_a_far_cell_is_refused_before_its_rectangle_is_allocated(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "run", 1
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="1,048,576 rows and 16,384 columns"):
        open_table(tmp_path / "t.xlsx")


def test_a_workbook_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("edge_agent.readers.workbook._MOST_UNPACKED_BYTES", 10**6)
    path = workbook(tmp_path / "t.xlsx", one=[["run"]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 10**6)
    with pytest.raises(InputError, match="unpacks to over 1 MB"):
        open_table(path)
