import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def outside_data():
    """The folder of data that the project's simulator did not make."""
    if "PRESSWEAR_DATA" not in os.environ:
        pytest.skip("PRESSWEAR_DATA is not set")
    return Path(os.environ["PRESSWEAR_DATA"])
