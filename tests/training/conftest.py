from functools import cache

import pytest

from tests.training.commands import trainer


@pytest.fixture(scope="session")
def lives(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated") / "lives"
    trainer("simulate", "--out", folder, "--lives", 3, "--strokes", 500)
    return folder


@pytest.fixture(scope="session")
def new_life(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated") / "new"
    trainer("simulate", "--out", folder, "--lives", 1, "--strokes", 500, "--seed", 7)
    return folder


@pytest.fixture(scope="session")
def short_lives(tmp_path_factory):
    """About 100 recorded strokes each."""
    folder = tmp_path_factory.mktemp("simulated") / "short"
    trainer("simulate", "--out", folder, "--lives", 2, "--strokes", 500, "--keep-every", 5)
    return folder


@pytest.fixture(scope="session")
def fitted(tmp_path_factory):
    """Gives the run and what was printed, and fits the same data and options only once."""

    @cache
    def fit(data, method="auto"):
        run = tmp_path_factory.mktemp(method) / "run"
        return run, trainer(
            "fit", data, "--out", run, "--method", method, "--epochs", 40, "--wear-limit", 200
        )

    return fit
