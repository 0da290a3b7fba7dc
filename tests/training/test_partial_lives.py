"""Lives that start late, end early or were measured once, against the simulator's truth."""

import json

import numpy as np
import pytest

from edge_agent.errors import InputError
from tests.core.press import life
from trainer.evaluate import evaluate
from trainer.export.choose import trials
from trainer.fit import fit
from trainer.force.growth import GrowthFitter
from trainer.inspections import Inspection, Inspections
from trainer.lives import DataSet, Life
from trainer.options import FitOptions
from trainer.replay import replay
from trainer.report.figures import figures
from trainer.report.page import report_files
from trainer.stations import StationLife, split_stations
from trainer.study.grid import Grid
from trainer.study.run import run_study

STROKES = 500


def parts(*cuts, first_seed=10, worn_more_um=0):
    """Each cut is a life's recorded part, in shares of it, and its inspections, the last at that end."""
    lives, readings = [], []
    for seed, (start, stop, inspections) in enumerate(cuts, first_seed):
        signal, strokes, truth = life(seed, life_strokes=STROKES)
        part = slice(int(start * len(strokes)), int(stop * len(strokes)))
        lives.append(Life(f"life-{len(lives) + 1}", strokes[part], from_new=start == 0))
        wear = truth.radius_um[part, 0] + worn_more_um
        for stroke in np.linspace(len(wear), 1, inspections).round().astype(int).tolist():
            readings.append(Inspection(lives[-1].name, None, stroke, float(wear[stroke - 1])))
    return DataSet(signal, tuple(lives), Inspections("um", "edge_radius", tuple(readings)))


def misses_um(run):
    signal, strokes, truth = life(90, life_strokes=STROKES)
    return replay(run.float_model(), signal, strokes)["main"].value - truth.radius_um[:, 0]


def rms(values):
    return np.sqrt(np.mean(values**2))


def test_late_starts_and_early_ends_bend_neither_the_model_nor_its_limit():
    data = parts((0, 1, 5), (0.5, 1, 2), (0, 0.3, 2), (0.4, 1, 1))
    run, (score,) = fit(data, FitOptions())
    assert rms(misses_um(run)) < 12
    assert score.calibration.default_limit == pytest.approx(210, abs=15)
    assert score.calibration.growth.life_strokes == pytest.approx(STROKES, rel=0.25)
    assert score.lives[1].error(score.lives[1].curve.value) < 25

    files = report_files(figures("partial", data.signal, [score]), [score])
    (station,) = json.loads(files["report.json"])["stations"]
    assert [each["counter_rmse"] is None for each in station["lives"]] == [False, True, False, True]
    assert b"life-2, life-4 is unknown" in files["report.html"]

    (judged,) = evaluate(run.float_model(), parts((0.6, 1, 3), first_seed=90))
    assert judged.error < 15 and judged.beats_counter is None and "off by" in judged.verdict


def test_no_life_need_start_at_a_regrind_but_the_papers_methods_need_one():
    data = parts((0.5, 1, 3), (0.3, 1, 3), (0.1, 0.8, 3))
    run, (score,) = fit(data, FitOptions())
    assert rms(misses_um(run)) < 15
    assert score.paper_error is None
    assert list(trials(run))[-1].passed
    with pytest.raises(InputError, match="Use --method auto"):
        fit(data, FitOptions("pca"))


def test_a_new_tools_wear_is_assumed_aloud_or_given_where_lives_were_measured_only_at_the_regrind():
    data = parts(*[(0, 1, 1)] * 3, worn_more_um=50)
    run, (score,) = fit(data, FitOptions())
    assert f"taken as {score.calibration.growth.wear[0]:.3g} um" in score.notes[0]
    assert misses_um(run)[0] - 50 < -30
    run, (score,) = fit(data, FitOptions(new_wear=70))
    assert rms(misses_um(run) - 50) < 12 and not score.notes
    assert score.lives[0].counters["straight line"][0] == pytest.approx(70, abs=10)
    with pytest.raises(InputError, match="in their unit"):
        fit(data, FitOptions(new_wear=7000))


def test_a_life_that_no_model_can_do_without_is_not_counted_as_unseen():
    _, (score,) = fit(parts((0.5, 1, 1), (0, 1, 3)), FitOptions())
    joined, whole = score.lives
    assert (joined.unseen, whole.unseen, score.beats_counter) == (True, False, None)
    assert score.error == joined.error(joined.curve.value)
    assert "without life-2" in score.notes[-1]


def test_late_starts_measured_once_are_refused():
    with pytest.raises(InputError, match="how fast this tool wears"):
        fit(parts((0.5, 1, 1), (0.3, 1, 1)), FitOptions())


def test_the_growth_fit_finds_a_lifes_starting_age():
    def known(start, strokes):
        at = np.linspace(1, strokes, 5)
        age = start + at / 1000
        wear = 20 - 40 * np.expm1(-age / 0.05) + 80 * age + 60 * age**5
        return StationLife("life", (), at, at, wear, from_new=start == 0)

    lives = [known(0, 1000), known(0.6, 400), known(0.25, 600), known(0, 300)]
    grown = GrowthFitter(lives, [each.inspected_at for each in lives], Inspections("um", "wear", ())).fit()
    assert grown.own[:, 1] == pytest.approx([0, 0.6, 0.25, 0], abs=0.03)
    assert grown.growth.life_strokes == pytest.approx(1000)


def test_the_causal_study_leaves_out_a_late_start_and_the_papers_scoring_does_not():
    data = parts((0, 1, 3), (0.5, 1, 3), (0, 1, 3))
    (study,) = run_study(data, split_stations(data), Grid(("pca",), ("temporal",), ("whole",)))
    (outcome,) = study.outcomes.values()
    assert (sorted(outcome.causal.curves), sorted(outcome.paper.curves)) == ([0, 2], [0, 1, 2])
