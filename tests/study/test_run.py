from dataclasses import replace

import numpy as np
import pytest

from edge_agent import features
from edge_agent.force.views import View
from trainer.cache import Cache
from trainer.data import load_data
from trainer.force.views import Described
from trainer.parallel import HERE, Workers
from trainer.reading import Reading
from trainer.stations import split_stations
from trainer.study import outcome
from trainer.study.grid import Grid
from trainer.study.reductions import NoEmbedding, embed_alone
from trainer.study.run import run_study
from trainer.study.segments import StudiedSegments
from trainer.study.structure import structure_of


@pytest.fixture(scope="module")
def data(three_lives):
    return load_data(three_lives, Reading())


@pytest.fixture(scope="module")
def station(data):
    return split_stations(data)[0]


def described_as(inputs):
    keys = tuple(map(str, range(inputs.shape[1])))
    return Described(View("features", (0,), None, (0, 1), 1000, keys=keys), [inputs], [])


@pytest.mark.parametrize("method", ["pca", "umap"])
def test_only_the_causal_scoring_is_blind_to_a_lifes_future_and_its_inspections(data, station, method):
    life, cut = station.lives[0], 110
    later = [replace(each, samples=each.samples * 1.3) for each in reversed(life.strokes[cut:])]
    changed = replace(life, strokes=(*life.strokes[:cut], *later), inspected_wear=life.inspected_wear * 2)
    grid = Grid((method,), ("combined",), ("stripping",))
    studies = run_study(data, [station, replace(station, lives=(changed, *station.lives[1:]))], grid)
    (before,), (after,) = (study.outcomes.values() for study in studies)
    for name in grid.estimators:
        first, second = (each.causal.curves[0][name].values for each in (before, after))
        assert first[:cut] == pytest.approx(second[:cut]) and first[cut:] != pytest.approx(second[cut:])
        first, second = (each.paper.curves[0][name].values for each in (before, after))
        assert first[:cut] != pytest.approx(second[:cut])
    for kind, curves in studies[0].counters.items():
        assert curves[0].values.tolist() == studies[1].counters[kind][0].values.tolist()


def test_umap_follows_its_seed_and_keeps_neighbours_together():
    random = np.random.default_rng(0)
    two_coils = described_as(random.normal(size=(120, 6)) + np.repeat([0, 20], 60)[:, None])
    first, again, other = (embed_alone("umap", two_coils, 0, Grid(seed=seed)) for seed in (0, 0, 1))
    assert np.array_equal(first, again) and not np.allclose(first, other)
    assert (
        np.linalg.norm(first[:60].mean(axis=0) - first[60:].mean(axis=0)) > 3 * first[:60].std(axis=0).max()
    )


def test_a_template_cut_from_all_features_is_that_template(station):
    together, alone = (
        StudiedSegments(station, 1000, grid).describe(HERE)["temporal", "stripping"]
        for grid in (Grid(("pca",)), Grid(("pca",), ("temporal",), ("stripping",)))
    )
    assert together.view.keys == features.feature_keys("temporal", alone.view.points)
    np.testing.assert_allclose(together.inputs[1], alone.inputs[1])


def test_components_of_known_features():
    trend, noise = np.linspace(0, 1, 400), np.random.default_rng(0).normal(size=400)
    described = described_as(np.column_stack([trend, -5 * trend, trend + 1, noise, np.ones(400)]))
    found = structure_of(described, 0, {"stroke": -trend, "absent": np.full(400, np.nan)})
    assert found.explained[:2] == pytest.approx([0.75, 1], abs=0.01)
    assert found.correlations["stroke"][:2] == pytest.approx([1, 0], abs=0.05)
    assert np.isnan(found.correlations["stroke"][2]) and np.isnan(found.correlations["absent"]).all()


def test_constant_features_give_no_plane():
    with pytest.raises(NoEmbedding, match="fewer than two features vary"):
        embed_alone("pca", described_as(np.ones((50, 4))), 0, Grid())


def test_a_wider_study_computes_only_the_cells_that_the_cache_lacks(data, station, tmp_path, monkeypatch):
    workers, methods = Workers(cache=Cache(tmp_path)), []
    run_study(data, [station], Grid(("pca",), ("temporal",), ("stripping",)), workers)
    monkeypatch.setattr(outcome, "_score_alone", lambda _, method, *rest: methods.append(method))
    (study,) = run_study(data, [station], Grid(("pca",), ("temporal",), ("whole", "stripping")), workers)
    assert methods == ["pca"]
    assert [len(each.points) for each in study.outcomes.values()] == [0, 3]
