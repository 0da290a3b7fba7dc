"""PCA, UMAP and the autoencoder, fitted either on a life itself or on other lives."""

import io
import warnings
from collections.abc import Sequence
from contextlib import redirect_stderr
from dataclasses import replace

import numpy as np
from sklearn.neighbors import KNeighborsRegressor, NearestNeighbors

from edge_agent.errors import InputError
from edge_agent.types import Floats
from edge_agent.wear.model import scale_inputs
from trainer.force.reduction import informative, reduce_by_autoencoder, reduce_by_pca
from trainer.force.views import Described
from trainer.study.grid import Grid

NEIGHBOURS = 15  # umap-learn's default
MOST_TRAINING_STROKES = 2000  # for UMAP and the autoencoder on other lives, so that a fold's cost is bounded
_UMAP_EPOCHS = 200


class NoEmbedding(Exception):
    """The reduction found no plane. The message goes into that cell of the table."""


def embed_alone(method: str, described: Described, life: int, grid: Grid) -> Floats:
    """The points of a life, from a reduction fitted on all of its strokes. (strokes, 2)"""
    own = described.of_lives([life])
    if method == "umap":
        return _umap(_standardised(own, own)[0], grid.seed)
    return _project(method, own, own, grid)[0]


def embed_by_others(method: str, described: Described, others: Sequence[int], grid: Grid) -> list[Floats]:
    """The points of every life, from a reduction fitted on `others`. Each depends on its own stroke alone."""
    training = described.of_lives(others)
    if method != "pca":
        stacked = np.concatenate(training.inputs)
        training = replace(training, inputs=[stacked[:: -(-len(stacked) // MOST_TRAINING_STROKES)]])
    if method != "umap":
        return _project(method, training, described, grid)
    # UMAP's own transform optimises a batch of strokes together, so later ones would move earlier ones.
    (known,) = _standardised(training, training)
    placer = KNeighborsRegressor(NEIGHBOURS, algorithm="brute").fit(known, _umap(known, grid.seed))
    return [placer.predict(each) for each in _standardised(training, described)]


def principal_components(described: Described, life: int, count: int) -> tuple[Floats, Floats]:
    """A life's own first components (strokes, components), and the share of the variance in each."""
    own = described.of_lives([life])
    total = _standardised(own, own)[0].var(axis=0).sum()
    points = reduce_by_pca(own, count).points()[0]
    return points, points.var(axis=0) / total


def _project(method: str, training: Described, described: Described, grid: Grid) -> list[Floats]:
    if method == "pca":
        usable = _informative(training)[0]
        return replace(reduce_by_pca(usable, 2), described=described.with_keys(usable.view.keys)).points()
    try:
        with redirect_stderr(io.StringIO()):  # a study would print dozens of its progress bars
            reduction = reduce_by_autoencoder(training, grid.epochs, grid.seed)
    except InputError:
        raise NoEmbedding("the autoencoder collapsed") from None
    return replace(reduction, described=described).points()


def _informative(training: Described) -> tuple[Described, Floats, Floats]:
    try:
        return informative(training)
    except InputError:
        raise NoEmbedding("fewer than two features vary") from None


def _standardised(training: Described, described: Described) -> list[Floats]:
    usable, mean, scale = _informative(training)
    return [scale_inputs(each, mean, scale) for each in described.with_keys(usable.view.keys).inputs]


def _umap(scaled: Floats, seed: int) -> Floats:
    """Exact neighbours from scikit-learn take a fraction of the time of UMAP's own search at this size."""
    distances, neighbours = (
        NearestNeighbors(n_neighbors=NEIGHBOURS, algorithm="brute").fit(scaled).kneighbors(scaled)
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of its transform, which is not used, and of coming defaults
        from umap import UMAP  # the import compiles code, so only a study with UMAP pays for it

        reducer = UMAP(
            NEIGHBOURS,
            n_epochs=_UMAP_EPOCHS,
            init="pca",
            random_state=seed,
            n_jobs=1,
            precomputed_knn=(neighbours, distances),
        )
        return np.asarray(reducer.fit_transform(scaled), dtype=np.float64)
