from tests.agent.conftest import hand_source  # noqa: F401
