import pytest

from tests.agent.conftest import hand_source, mes  # noqa: F401
from tests.commissioning.kit import copy_bundle
from tests.mosquitto import mosquitto  # noqa: F401


@pytest.fixture(scope="session")
def bundles(tmp_path_factory):
    """Three that differ only in their id."""
    return [copy_bundle(tmp_path_factory.mktemp("bundle") / name) for name in "abc"]
