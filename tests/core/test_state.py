import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.errors import InputError
from edge_agent.pipeline import dump_state, load_state
from edge_agent.pipeline.commands import Inspect, Regrind, Remount, SetContext, SetupMode, Teach
from edge_agent.types import Gap, Stroke
from tests.core.press import Tool, bundle, life

INTERRUPTIONS = [
    Gap(0, 600, "power"),
    Inspect(0, 60, "um"),
    Regrind(0, "second"),
    Remount(0),
    SetContext(0, "job", "coil"),
    SetupMode(0, True),
    SetupMode(0, False),
    Teach(0),
    Stroke(np.full((1, 50), np.nan), 0),
]


def through_disk(state):
    document, arrays = dump_state(state)
    stored = io.BytesIO()
    np.savez(stored, **arrays)
    stored.seek(0)
    return load_state(json.loads(json.dumps(document, allow_nan=False)), dict(np.load(stored)))


def assert_restoring_changes_nothing(make_tool, events, cut):
    tool, restored = make_tool(), make_tool()
    tool.run(events[:cut])
    tool.results, restored.state = [], through_disk(tool.state)
    tool.run(events[cut:])
    restored.run(events[cut:])
    assert restored.results == tool.results != []


@given(
    st.integers(0, 110),
    st.booleans(),
    st.booleans(),
    st.lists(st.tuples(st.integers(0, 119), st.sampled_from(INTERRUPTIONS)), max_size=4),
)
def test_saving_and_restoring_at_any_stroke_gives_the_same_later_results(cut, with_bundle, new, extras):
    signal, strokes, _ = life(run_strokes=120, life_strokes=300, fault_rate=0.03)
    events = list(strokes)
    for at, extra in extras:
        events.insert(at, extra)
    assert_restoring_changes_nothing(
        lambda: Tool(signal, bundle("fine") if with_bundle else None, new=new), events, cut
    )


def test_the_state_stays_small_and_its_arrays_are_replaced_not_changed():
    signal, strokes, _ = life()
    tool, sizes = Tool(signal, bundle("fine")), []
    for part in (strokes[:100], strokes[100:2000]):
        held = dump_state(tool.state)[1]
        copies = {name: array.copy() for name, array in held.items()}
        tool.run([*part, Gap(0, 5, "overflow")])
        assert all(np.array_equal(held[name], copies[name]) for name in held)
        document, arrays = dump_state(tool.state)
        sizes.append(len(json.dumps(document)) + sum(array.nbytes for array in arrays.values()))
    assert max(sizes) < 25_000


@given(st.integers(0, 1000), st.sampled_from([0, 1e-300, 1e-9, 1, 1e30]), st.integers(1, 400))
def test_no_stroke_breaks_the_pipeline_or_leaves_a_number_that_is_not_finite(seed, scale, length):
    random = np.random.default_rng(seed)
    signal, strokes, _ = life()
    spike = np.zeros((1, length))
    spike[0, random.integers(length)] = random.choice([-1, 1])
    odd = [Stroke(scale * each, 0) for each in (random.normal(size=(1, length)), spike, spike.cumsum(axis=1))]
    for events in ([*strokes[:22], *odd, *strokes[22:25]], [odd[seed % 3]] * 25 + odd):
        tool = Tool(signal, bundle("fine"))
        with np.errstate(divide="raise", invalid="raise"):
            tool.run(events)
        assert "nan" not in repr(tool.results)
        json.dumps(dump_state(tool.state)[0], allow_nan=False)


def test_a_newer_state_is_refused():
    document, arrays = dump_state(Tool(life()[0]).state)
    with pytest.raises(InputError, match="format 2"):
        load_state({**document, "format": 2}, arrays)
