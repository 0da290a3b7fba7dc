import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.errors import InputError
from edge_agent.pipeline.commands import Inspect, Regrind
from edge_agent.types import Stroke
from edge_agent.wear.model import ForceModel, ModelSpec
from tests.core.press import Tool, life
from tests.training.commands import report, trainer
from trainer.data import load_data
from trainer.force.auto import AutoFitter
from trainer.lives import thin
from trainer.options import FitOptions
from trainer.parallel import HERE
from trainer.reading import Reading
from trainer.replay import replay
from trainer.run import load_run
from trainer.stations import split_stations


@pytest.fixture
def copy(lives, tmp_path):
    return shutil.copytree(lives, tmp_path / "data")


def edit_inspections(folder, edit):
    header, *rows = (folder / "inspections.csv").read_text().splitlines()
    (folder / "inspections.csv").write_text("\n".join([header, *edit(rows)]))


def fit(data, tmp_path, *options):
    printed = trainer("fit", data, "--out", tmp_path / "run", *options)
    return report(tmp_path / "run")["stations"], printed


def test_it_reports_its_error_beside_the_counters_and_the_papers(lives, fitted):
    run, printed = fitted(lives)
    (station,) = report(run)["stations"]
    assert station["rmse"] < 0.5 * min(station["counter_rmse"], station["paper_rmse"])
    assert station["validated"]
    assert "The signal beats a stroke counter" in printed
    assert "simulated" in printed
    page = (run / "report.html").read_text()
    assert page.count('<img src="data:image/svg+xml') == 3
    assert 'src="http' not in page


def test_it_says_so_where_the_signal_does_not_beat_the_counter(copy, tmp_path):
    for file in copy.glob("*.npy"):
        np.save(file, np.random.default_rng(0).permutation(np.load(file)))
    (station,), printed = fit(copy, tmp_path)
    assert station["beats_counter"] is False
    assert "does NOT clearly beat" in printed


def test_a_left_out_lifes_inspections_have_no_say_in_its_estimate(lives, fitted, copy, tmp_path):
    (before,) = report(fitted(lives)[0])["stations"]
    edit_inspections(
        copy, lambda rows: [row if "life-1" not in row else row.rsplit(",", 1)[0] + ",150" for row in rows]
    )
    (after,), _ = fit(copy, tmp_path)
    assert after["lives"][0]["final_wear"] == before["lives"][0]["final_wear"]
    assert after["lives"][1]["final_wear"] != before["lives"][1]["final_wear"]


def test_one_life_works_and_says_what_was_not_validated(new_life, fitted):
    run, printed = fitted(new_life)
    (station,) = report(run)["stations"]
    assert (station["validated"], station["beats_counter"]) == (False, None)
    assert "nothing could be validated" in printed


def test_lives_measured_only_at_their_end_work(copy, tmp_path):
    edit_inspections(copy, lambda rows: rows[4::5])
    (station,), _ = fit(copy, tmp_path)
    assert station["rmse"] < 25


def test_without_inspections_it_gives_an_index(copy, tmp_path):
    (copy / "inspections.csv").unlink()
    (station,), printed = fit(copy, tmp_path)
    assert "relative wear index" in printed
    assert station["lives"][0]["final_wear"] is None
    assert station["lives"][0]["final_index"] > 0


def test_millimetres_give_the_same_model_as_micrometres(lives, fitted, copy, tmp_path):
    (in_um,) = report(fitted(lives)[0])["stations"]
    edit_inspections(
        copy,
        lambda rows: [f"{r.rsplit(',', 1)[0].upper()},{float(r.rsplit(',', 1)[1]) / 1000}" for r in rows],
    )
    (copy / "inspections.csv").write_text((copy / "inspections.csv").read_text().replace("_um", "_mm"))
    (in_mm,), _ = fit(copy, tmp_path)
    assert (in_mm["unit"], 1000 * in_mm["rmse"]) == ("mm", pytest.approx(in_um["rmse"], rel=0.05))


@pytest.mark.parametrize("named_like_channels", [True, False])
def test_each_station_has_its_own_wear_limit_inspections_and_regrinds(tmp_path, named_like_channels):
    data = tmp_path / "data"
    trainer("simulate", "--out", data, "--lives", 3, "--strokes", 1200, "--stations", 2, "--keep-every", 3)
    names = ["station1", "station2"] if named_like_channels else ["<b>1", "<b>2"]
    edit_inspections(data, lambda rows: [row.replace("station", names[0][:-1]) for row in rows])
    stations, _ = fit(data, tmp_path, "--wear-limit", 200)
    assert [station["station"] for station in stations] == names
    assert "<b>" not in (tmp_path / "run" / "report.html").read_text()

    signal, strokes, truth = life(5, stations=2, life_strokes=1200, run_strokes=900)
    tool = Tool(signal, load_run(tmp_path / "run").float_model(), stations={names[1]: {"wear_limit": 60}})
    results = tool.run(strokes[:-1])
    values = np.array([[wear.value for wear in result.stations] for result in results])
    assert np.sqrt(np.mean((values - truth.radius_um[:-1]) ** 2, axis=0)).max() < 15
    assert results[-1].wear.station == names[1]
    assert tool.state.alarms["wear_limit"].stations == (names[1],)
    with pytest.raises(InputError, match="Name the station"):
        tool.run([Inspect(0, 100, "um")])
    first, second = tool.run([Regrind(0, "second", names[1]), life(5, stations=2)[1][0]])[0].stations
    assert (first.life, first.stroke, second.life, second.stroke) == ("first", 900, "second", 1)
    assert (first.value, second.value) == (pytest.approx(values[-1, 0], abs=3), pytest.approx(20, abs=10))


def test_stations_can_be_windows_of_one_channel(tmp_path):
    data = tmp_path / "data"
    # Two channels are joined end to end, which a change of speed would not stretch as one curve.
    steady = "--stations", 2, "--without", "speed_changes"
    trainer("simulate", "--out", data, "--lives", 3, "--strokes", 800, *steady)
    for file in data.glob("*.npy"):
        np.save(file, np.load(file).reshape(len(np.load(file)), -1))
        file.with_suffix(".json").unlink()
    windows = ["--station", "station1@0-0.5", "--station", "station2@0.5-1"]
    stations, _ = fit(data, tmp_path, "--layout", "rows", "--sample-rate", 1000, *windows)
    assert all(station["rmse"] < 0.7 * station["counter_rmse"] for station in stations)


@pytest.mark.parametrize(
    ("edit", "options", "cause"),
    [
        (lambda rows: [*rows, "life-9,1,20"], [], "names the run 'life-9'"),
        (lambda rows: [*rows, "life-1,90000,220"], [], "recording ends at stroke"),
        (lambda rows: rows[::5], [], "no worn tool"),
        (list, ["--wear-limit", 0.2], "in their unit"),
        (list, ["--method", "pca", "--segment", "push"], "can be whole, clamping"),
        (list, ["--station", "a=ch7"], "names 'ch7'"),
        (list, ["--station", "a@1-0"], "is not NAME"),
        (list, ["--station", "a", "--station", "b"], "`station` column"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(copy, tmp_path, edit, options, cause):
    edit_inspections(copy, edit)
    with pytest.raises(InputError, match=cause):
        fit(copy, tmp_path, *options)
    assert not (tmp_path / "run").exists()


def test_it_does_not_write_into_a_folder_of_other_files(copy):
    with pytest.raises(InputError, match="other files"):
        trainer("fit", copy, "--out", copy)


def test_a_newer_or_damaged_run_is_refused(new_life, fitted, tmp_path):
    run = shutil.copytree(fitted(new_life)[0], tmp_path / "run")
    (run / "arrays.npz").write_bytes((run / "arrays.npz").read_bytes()[:999])
    with pytest.raises(InputError, match="damaged"):
        load_run(run)
    (run / "run.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="format 2"):
        load_run(run)


@given(st.integers(1, 3000), st.integers(1, 5))
def test_thinning_keeps_stroke_numbers_both_ends_and_its_budget(count, spacing):
    strokes = (Stroke(np.full((1, 1), spacing * n), 0.0, None, spacing) for n in range(1, count + 1))
    kept = thin(strokes, 200, 2**20)
    numbers = np.cumsum([stroke.elapsed for stroke in kept])
    assert numbers.tolist() == [stroke.samples.item() for stroke in kept]
    assert (numbers[0], numbers[-1]) == (spacing, spacing * count)
    assert min(count, 90) <= len(kept) <= 201


@pytest.mark.parametrize(("process", "rate_hz", "most_um"), [("fine", 1000, 4.5), ("shear", 10_000, 6.5)])
def test_accuracy_on_outside_lives(outside_data, process, rate_hz, most_um):
    folder = outside_data / "synthetic-lives" / process
    train, test = (load_data(folder / part, Reading(rate_hz, "rows")) for part in ("train", "test"))
    # The model that `fit` keeps, without the folds that only its report needs.
    final = AutoFitter(train, split_stations(train)[0], FitOptions(), HERE).fit(range(len(train.lives)))
    model = ForceModel("float", ModelSpec("auto", train.signal, (final.model,)), {"main": final.network})
    errors = {}
    for each in test.lives:
        value = replay(model, test.signal, each.strokes)["main"].value
        errors[each.name] = np.mean((value - np.load(folder / "truth" / f"{each.name}.npy")) ** 2)
    assert np.sqrt(errors.pop("no-wear")) < 10
    assert np.sqrt(np.mean(list(errors.values()))) < most_um
