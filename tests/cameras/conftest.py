from tests.agent.conftest import hand_source, mes  # noqa: F401
from tests.mosquitto import mosquitto  # noqa: F401
