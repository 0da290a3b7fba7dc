import csv
import json
import re
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from edge_agent.errors import InputError
from trainer.cli import app
from trainer.commands.simulate import simulate
from trainer.commands.study import study
from trainer.force import autoencoder
from trainer.study.files import as_text

SMALL = {"method": ["pca"], "template": ["temporal"], "segment": ["whole"], "estimator": ["combined"]}


def studied(data, out, **options):
    study(data, out, **SMALL | options)
    with (out / "study.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return json.loads((out / "study.json").read_text()), rows, (out / "study.html").read_text("utf-8")


def test_every_phase_and_estimator_is_in_the_page_and_both_tables(three_lives, tmp_path):
    arguments = [
        "study",
        str(three_lives),
        "--out",
        str(tmp_path),
        "--method",
        "PCA",
        "--template",
        "temporal",
    ]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert "stroke counter" in result.stdout and "simulated" in result.stdout
    (station,) = json.loads((tmp_path / "study.json").read_text())["stations"]
    rows = list(csv.DictReader((tmp_path / "study.csv").read_text().splitlines()))
    assert [row["segment"] for row in rows[::4]] == [
        "whole",
        "clamping",
        "blanking",
        "pre_stripping",
        "stripping",
    ]
    for row, exact in zip(rows, station["rows"], strict=True):
        for key in ("paper_rmse", "causal_rmse"):
            assert float(row[key]) == pytest.approx(np.mean(list(exact[f"{key}_by_life"].values())), rel=1e-4)
        assert float(row["counter_rmse"]) == pytest.approx(min(station["counter_rmse"].values()), rel=1e-4)
        assert (row["unit"], row["simulated"]) == ("um", "true")
    page = (tmp_path / "study.html").read_text("utf-8")
    assert all(each.startswith(("data:", "#")) for each in re.findall(r'(?:src|href)="([^"]*)', page))
    for words in (
        "are simulated",
        "flatters",
        "RMSE by method",
        "By segment",
        "explained variance",
        "Correlations",
    ):
        assert words in page


def test_one_life_without_inspections_has_figures_and_no_error_and_repeats(three_lives, tmp_path):
    table, (row,), page = studied(three_lives / "life-1.npy", tmp_path)
    assert table["stations"][0]["paper"] is table["stations"][0]["causal"] is None
    assert row["paper_rmse"] == row["causal_rmse"] == row["linear_rmse"] == ""
    assert "There are no inspections" in page and page.count("<img") == 4
    assert studied(three_lives / "life-1.npy", tmp_path) == (table, [row], page)


def test_one_inspected_life_has_the_papers_scoring_only(three_lives, tmp_path):
    data = shutil.copytree(three_lives, tmp_path / "data")
    lines = (data / "inspections.csv").read_text().splitlines()
    (data / "inspections.csv").write_text(
        "\n".join(each for each in lines if not re.match("life-[13]", each))
    )
    table, (row,), page = studied(data, tmp_path / "out")
    assert list(table["stations"][0]["rows"][0]["paper_rmse_by_life"]) == ["life-2"]
    assert float(row["paper_rmse"]) > 0 and row["causal_rmse"] == ""
    assert "needs two inspected lives" in page and "leaves out life-1, life-3" in page


def test_stations_are_scored_apart_and_names_stay_text(tmp_path):
    data, name = tmp_path / "data", r"<b>$\x$"
    simulate(data, lives=2, strokes=1000, keep_every=10, stations=2)
    for file in data.glob("life-1*"):
        file.rename(file.with_name(file.name.replace("life-1", "$^$ & co")))
    first, second = inspected_stations(data)
    text = (data / "inspections.csv").read_text().replace("life-1", "$^$ & co").replace(first, f"+{name}")
    (data / "inspections.csv").write_text(text)
    _, rows, page = studied(data, tmp_path / "out", station=[f"+{name}={first}", f"{second}={second}@0.5-1"])
    assert [row["station"] for row in rows] == [f"'+{name}", second]
    assert rows[0]["linear_rmse"] != rows[1]["linear_rmse"]
    assert name not in page and "&lt;b&gt;$" in page and "$^$ &amp; co" in page


def inspected_stations(data):
    rows = csv.DictReader((data / "inspections.csv").read_text().splitlines())
    return list(dict.fromkeys(row["station"] for row in rows))


def test_a_collapsed_autoencoder_costs_only_its_own_cell(tmp_path, monkeypatch):
    monkeypatch.setattr(autoencoder, "_STARTS", 2)
    simulate(tmp_path / "data", lives=2, strokes=1000, keep_every=10)
    stuck = np.load(tmp_path / "data/life-2.npy")
    np.save(tmp_path / "data/life-2.npy", np.repeat(stuck[:1], len(stuck), axis=0))
    table, (row,), page = studied(tmp_path / "data", tmp_path / "out", method=["ae"], epochs=2)
    assert row["note"] == (
        "The paper's scoring: the autoencoder collapsed for life-2. "
        "Causal scoring: the autoencoder collapsed for life-1."
    )
    assert row["paper_rmse"] == row["causal_rmse"] == "" and "collapsed for life-2" in page
    assert table["stations"][0]["rows"][0]["paper_rmse_by_life"]["life-1"] > 0


def test_profiles_without_phases(outside_data, tmp_path):
    profiles = outside_data / "measured/profiles.csv"
    table, rows, page = studied(profiles, tmp_path, sample_rate=1000, layout="rows", segment=None)
    assert [row["segment"] for row in rows] == ["whole"] and "are simulated" not in page
    assert table["stations"][0]["components"][0]["absolute_correlations"]["stripping_area"] == [None] * 3


@pytest.mark.parametrize(
    ("option", "value", "choice"), [("method", "tsne", "umap"), ("segment", "withdraw", "pre_stripping")]
)
def test_an_unknown_name_is_refused_with_the_choices(three_lives, tmp_path, option, value, choice):
    with pytest.raises(InputError, match=f"no {option} '{value}'.*{choice}"):
        study(three_lives, tmp_path / "out", **{option: [value]})
    assert not (tmp_path / "out").exists()


def test_a_folder_with_other_files_is_left_alone(three_lives):
    with pytest.raises(InputError, match="already holds other files"):
        study(three_lives, three_lives)


@given(st.text("=+-@;\t\r\n a1"))
def test_no_cell_starts_a_formula_however_a_line_is_split(name):
    assert as_text(name).replace("'", "") == name
    assert not any(
        each.lstrip(" ").startswith(tuple("=+-@")) for each in re.split("[;\t\r\n]", as_text(name))
    )
