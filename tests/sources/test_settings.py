import re
import tomllib

import pytest

from edge_agent.errors import InputError
from edge_agent.sources.base import source_class
from tests.sources.bench import ROOT, make_source


def example(kind, **changes):
    table = tomllib.loads(source_class(kind).EXAMPLE)["source"] | changes
    return {key: value for key, value in table.items() if value is not None}


def punch(**keys):
    return [{"name": "punch", "input": 0} | keys]


@pytest.mark.parametrize("kind", ["dataq", "labamp", "ni", "serial"])
def test_the_example_is_valid_with_and_without_its_optional_lines(kind):
    assert not make_source(example(kind)).signal.simulated
    table = tomllib.loads(re.sub(r"(?m)^# (\w+ = )", r"\1", source_class(kind).EXAMPLE))["source"]
    table.pop("text", None)
    assert make_source(table).signal.has_cam == (kind != "serial")


def test_the_documented_config():
    text = re.search(r"```toml\n(.*?)```", (ROOT / "docs" / "sources.md").read_text(), re.DOTALL)[1]
    signal = make_source(tomllib.loads(text)["source"]).signal
    assert (signal.sample_rate_hz, signal.unit, signal.full_scale) == (10_000, "kN", (1000,))


@pytest.mark.parametrize(
    ("keys", "full_scale_kn"),
    [
        ({"sensitivity_pc_per_n": -3.5, "range_pc": 350_000}, 100),
        ({"range_kn": 200, "calibration": 1.1, "polarity": -1}, 220),
        ({"kn_per_volt": 20, "full_scale_volts": 5}, 100),
    ],
)
def test_scaling(keys, full_scale_kn):
    assert make_source(example("dataq", channels=punch(**keys))).signal.full_scale == pytest.approx(
        (full_scale_kn,)
    )


def test_dataq_uses_the_rate_that_its_divisor_gives():
    assert make_source(example("dataq", sample_rate_hz=70_000)).signal.sample_rate_hz == 60e6 / 857


@pytest.mark.parametrize(
    ("kind", "changes", "words"),
    [
        ("dataq", {"channels": punch()}, "give one of"),
        ("dataq", {"channels": punch(kn_per_volt=1, range_kn=10)}, "give one of"),
        ("dataq", {"channels": punch(sensitivity_pc_per_n=0, range_pc=10)}, "give one of"),
        ("dataq", {"channels": punch(sensitivity_pc_per_n=1e-300, range_pc=10)}, "no force sensor"),
        ("dataq", {"channels": punch(kn_per_volt=1) * 2}, "same name"),
        ("dataq", {"channels": punch(kn_per_volt=1, input=8)}, "0 to 7"),
        ("dataq", {"cam": {"input": 0}}, "used twice"),
        ("dataq", {"cam": {"input": 0, "digital": True}, "sample_rate_hz": 100_000}, "at most 80000"),
        ("labamp", {"sample_rate_hz": 20_000}, "12500, 25000"),
        ("labamp", {"channels": punch(range_kn=1)}, "1 to 4"),
        ("labamp", {"host": "http://amp/"}, "source.host"),
        ("ni", {"device": "Dev1/ai0,Dev2"}, "source.device"),
        ("serial", {"baud": 115_200}, "at most 1920"),
        ("serial", {"baud": 300_000, "parity": "even"}, "needs 330000 baud"),
        ("serial", {"text": None}, "either text or frame"),
        ("serial", {"text": None, "frame": {"sync": "AA", "fields": ["int16"]}}, "sync of one byte"),
        ("serial", {"channels": punch(kn_per_volt=1)}, "needs full_scale_volts"),
        ("serial", {"cam": {"input": 1}}, "1 values"),
    ],
)
def test_what_cannot_work_is_refused(kind, changes, words):
    with pytest.raises(InputError, match=words):
        make_source(example(kind, **changes))
