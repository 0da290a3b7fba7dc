import pytest

from trainer.commands.simulate import simulate


@pytest.fixture(scope="session")
def three_lives(tmp_path_factory):
    """About 200 recorded strokes each."""
    folder = tmp_path_factory.mktemp("lives")
    simulate(folder, lives=3, strokes=1000, keep_every=5)
    return folder
