from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.sources.bench import Tape, steady_press

AT_ONCE = 7


@pytest.fixture(scope="session")
def tape(tmp_path_factory):
    """Two channels at 12 bits, so that every fake can play it exactly."""
    press = steady_press(stations=2, sample_rate_hz=10_000, strokes_per_minute=600, run_strokes=100)
    return Tape(tmp_path_factory.mktemp("press") / "tape.npy", press, step=16)


@pytest.fixture(scope="module")
def outcomes(request, tape, tmp_path_factory):
    """The module's chosen scenarios run side by side, since each mostly waits for real time to pass."""
    chosen = [
        item.callspec.params["scenario"]
        for item in request.session.items
        if getattr(item, "module", None) is request.module and "scenario" in item.fixturenames
    ]
    with ThreadPoolExecutor(AT_ONCE) as pool:
        yield {each: pool.submit(each, tmp_path_factory.mktemp("device"), tape) for each in chosen}
