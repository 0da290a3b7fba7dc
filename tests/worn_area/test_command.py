import shutil

import cv2
import pytest

from edge_agent.errors import InputError
from tests.worn_area.sem import render, save
from trainer.commands.worn_area import worn_area
from trainer.inspections import read_inspections


def file_life(folder, shares_by_stroke, **style):
    for stroke, shares in shares_by_stroke.items():
        for edge, share in enumerate(shares):
            save(
                folder / str(stroke) / f"edge-{edge}.tif",
                render(share, seed=edge, bits=8 + 8 * edge, **style),
            )


def measured(tmp_path, source="sem", **options):
    worn_area(tmp_path / source, tmp_path / "out", **options)
    return {r.stroke: r.wear for r in read_inspections(tmp_path / "out/inspections.csv").readings}


@pytest.mark.parametrize("worn", ["brighter", "darker"])
def test_a_tree_gives_the_mean_of_the_edges_with_no_options(tmp_path, worn):
    file_life(tmp_path / "sem/life-1", {1: (0, 0), 1000: (0.05, 0.15), 3000: (0.5, 0.7)}, worn=worn)
    assert measured(tmp_path) == pytest.approx({1: 0, 1000: 10, 3000: 60}, abs=1.5)
    inspections = read_inspections(tmp_path / "out/inspections.csv")
    assert (inspections.quantity, inspections.unit) == ("worn_area", "pct")
    assert len(list((tmp_path / "out/overlays").iterdir())) == 6
    overlay = cv2.imread(str(tmp_path / "out/overlays/005-life-1-3000-edge-0.jpg")).astype(int)[36:780]
    assert (overlay[..., 2] - overlay[..., 0] > 30).mean() == pytest.approx(0.5, abs=0.03)


def test_an_index_gives_stations_and_regions(tmp_path):
    save(tmp_path / "sem/a.tif", render(0.3))
    (tmp_path / "index.csv").write_text(
        "Run;Station;Stroke;Edge;File;ROI\nx;pierce;900;1;sem\\a.tif;\nx;trim;900;1;sem\\a.tif;0 260 480 90\n"
    )
    worn_area(tmp_path / "index.csv", tmp_path / "out", worn="brighter")
    readings = read_inspections(tmp_path / "out/inspections.csv").readings
    assert {r.station: r.wear for r in readings} == pytest.approx({"pierce": 30, "trim": 0}, abs=1)


def test_one_inspection_cannot_show_which_grey_is_worn(tmp_path):
    file_life(tmp_path / "sem/life-1", {1000: (0.8,)})
    with pytest.raises(InputError, match="--worn brighter"):
        measured(tmp_path)
    assert measured(tmp_path, worn="brighter") == pytest.approx({1000: 80}, abs=1.5)


def test_dirt_on_an_unworn_edge_is_not_wear_all_around_it(tmp_path):
    file_life(tmp_path / "sem/life-1", {1000: (0.1,), 2000: (0.3,)})
    save(tmp_path / "sem/life-1/200/edge-0.tif", cv2.circle(render(0), (200, 150), 20, 30, -1))
    assert measured(tmp_path) == pytest.approx({200: 0, 1000: 10, 2000: 30}, abs=1)


def test_an_edge_that_is_worn_all_over_does_not_read_zero(tmp_path, capsys):
    file_life(tmp_path / "sem/life-1", {1000: (0.3,), 2000: (0.7,), 3000: (0,)})
    assert set(measured(tmp_path)) == {1000, 2000}
    assert "worn all over" in capsys.readouterr().out


def test_a_damaged_picture_is_named_and_its_inspection_left_out(tmp_path, capsys):
    file_life(tmp_path / "sem/life-1", {1000: (0.1, 0.1), 2000: (0.2, 0.4)})
    damaged = tmp_path / "sem/life-1/2000/edge-1.tif"
    damaged.write_bytes(damaged.read_bytes()[:5000])
    assert set(measured(tmp_path)) == {1000}
    assert f"{damaged} cannot be read" in capsys.readouterr().out


@pytest.mark.parametrize("kind", ["crazing", "inclusion", "patches", "pitted_surface", "scratches"])
def test_optical_photos_give_no_number(tmp_path, outside_data, capsys, kind):
    for stroke, photo in enumerate(sorted((outside_data / "steel-surfaces" / kind).iterdir())[::50], 1):
        (tmp_path / f"sem/life-1/{stroke}").mkdir(parents=True)
        shutil.copy(photo, tmp_path / f"sem/life-1/{stroke}/edge.jpg")
    with pytest.raises(InputError, match="No inspection could be measured"):
        measured(tmp_path, worn="brighter")
    assert "do not separate by grey level" in capsys.readouterr().out
    assert not (tmp_path / "out/inspections.csv").exists()


@pytest.mark.parametrize(
    ("file", "message"),
    [("sem/a.tif", "not filed as"), ("sem/=1+1/5/a.tif", "formula"), ("out/keep.tif", "not an empty folder")],
)
def test_bad_input_is_refused(tmp_path, file, message):
    save(tmp_path / file, render(0))
    with pytest.raises(InputError, match=message):
        measured(tmp_path)
