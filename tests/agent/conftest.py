import pytest

from tests.mosquitto import Subscriber, mosquitto  # noqa: F401


@pytest.fixture(autouse=True)
def hand_source(tmp_path_factory, monkeypatch):
    """Registers the rig's source as another maker's package would."""
    site = tmp_path_factory.mktemp("site")
    package = site / "hand-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: hand\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[presswear.sources]\nhand = tests.agent.rig:HandSource\n")
    monkeypatch.syspath_prepend(site)
    return site


@pytest.fixture
def mes(mosquitto):  # noqa: F811
    with Subscriber(mosquitto.port) as subscriber:
        yield subscriber
