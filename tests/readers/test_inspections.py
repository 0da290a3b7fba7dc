import pytest

from edge_agent.errors import InputError
from trainer.inspections import Inspection, Inspections, read_inspections


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "inspections.csv").write_bytes(text.encode(encoding))
    return read_inspections(tmp_path / "inspections.csv")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "run,stroke,wear_um\n007,1,21.5\nPrüfung,1403,180",
        "Toolroom, week 3\n\nRUN;Stroke;Wear (µm);\n007;1;21,5;\n;;;\nPrüfung;1.403;180;\n",
        "wear\tstroke\trun\tnote\nµm\t\t\t\n21.5\t1.0\t007\tnew; sharp\n\t9\t007\n180\t1,403\tPrüfung",
    ],
)
def test_however_it_is_saved_the_table_reads_the_same(tmp_path, text, encoding):
    readings = (Inspection("007", None, 1, 21.5), Inspection("Prüfung", None, 1403, 180))
    assert read(tmp_path, text, encoding) == Inspections("um", "wear", readings)


@pytest.mark.parametrize(
    ("column", "quantity", "unit"),
    [
        ("edge_radius_um", "edge_radius", "um"),
        ("Worn area [%]", "worn_area", "pct"),
        ("burr_mm", "burr", "mm"),
    ],
)
def test_the_wear_column_names_quantity_and_unit(tmp_path, column, quantity, unit):
    found = read(tmp_path, f"run,stroke,station,{column}\na,5,trim,0.125")
    assert found == Inspections(unit, quantity, (Inspection("a", "trim", 5, 0.125),))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("run,stroke,wear\na,1,2", "line 1: no wear column"),
        ("run,stroke,wear_um,burr_mm\na,1,2,3", "could each be the wear"),
        ("life,stroke,wear_um\na,1,2", "needs a header line"),
        ("run,stroke,wear_um\na,0,2", "line 2: .* count from 1"),
        ("run,stroke,wear_um\na,1.5,2", "line 2: '1.5' is not a whole number"),
        ("run;stroke;wear_um\na;2.000;20", "line 2: '2.000' could be 2000"),
        ("run,stroke,wear_um\na,1,21,5", "line 2: 4 cells"),
        ("run,stroke,wear_um\na,1,-2", "line 2: .* not possible"),
        ("run,stroke,wear_um\n", "holds no inspection"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
