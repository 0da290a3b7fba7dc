import numpy as np
import pytest

from edge_agent.pipeline.commands import Acknowledge, SetContext, Teach
from edge_agent.results import Anomaly
from edge_agent.simulator import Disturbances
from edge_agent.types import Signal, Stroke
from tests.core.press import Tool, changed, column, life

QUIET = Disturbances.only("noise", "jitter", "drift")
KINDS = {
    "double_sheet": "double_sheet",
    "slug": "slug",
    "empty": "empty_stroke",
    "broken_punch": "broken_punch",
}


def anomalous(results):
    return [result.stroke for result in results if result.anomalies]


@pytest.mark.parametrize("process", ["fine", "shear"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_fault_is_named_with_its_channel_on_the_very_stroke(process, kind):
    channel = 1 if kind in ("slug", "broken_punch") else None
    fault = {"kind": kind, "stroke": 60, "channel": channel}
    signal, strokes, _ = life(process=process, stations=2, run_strokes=62, faults=[fault])
    results = Tool(signal).run(strokes)
    channels = signal.channels if channel is None else ["station2"]
    assert results[59].anomalies == tuple(Anomaly(KINDS[kind], name) for name in channels)
    assert anomalous(results) == ([60, 61, 62] if kind == "broken_punch" else [60])


def test_a_lasting_fault_is_never_learned_and_is_one_alarm():
    signal, strokes, _ = life(run_strokes=500, faults=[{"kind": "broken_punch", "stroke": 101}])
    tool = Tool(signal)
    assert anomalous(tool.run(strokes)) == list(range(101, 501))
    assert tool.alarms("stroke_fault") == [True]
    tool.run([Acknowledge(0, "stroke_fault")])
    assert tool.state.alarms["stroke_fault"].acknowledged
    assert anomalous(tool.run([Teach(0), *strokes[400:]])) == []
    assert tool.alarms("stroke_fault")[-1] is False


@pytest.mark.parametrize("gain", [0.86, 1.07, 1.14])
@pytest.mark.parametrize("announced", [False, True])
def test_a_new_coil_recentres_the_envelope_with_one_event(gain, announced):
    signal, strokes, _ = life(disturbances=QUIET, wear_rate=0, run_strokes=200)
    tool = Tool(signal)
    notice = [SetContext(0, coil="C-2")] if announced else []
    results = tool.run([*strokes[:100], *notice, *changed(strokes[100:], lambda x: x * gain)])
    assert anomalous(results) == ([] if announced else [101, 102])
    (event,) = tool.notices("recentred")
    assert event.detail["step_pct"] == pytest.approx(100 * (gain - 1), abs=1.5)


def test_a_step_on_one_of_two_channels_is_no_coil():
    signal, strokes, _ = life(disturbances=QUIET, stations=2, run_strokes=100)
    results = Tool(signal).run([*strokes[:50], *changed(strokes[50:], lambda x: x * [[1], [0.85]])])
    assert {result.anomalies for result in results[50:]} == {(Anomaly("underload", "station2"),)}


def test_the_envelope_follows_slow_change_and_its_limit_is_a_setting():
    signal, strokes, _ = life(disturbances=QUIET, wear_rate=0, run_strokes=400)
    growing = [changed([stroke], lambda x, i=i: x * (1 + i / 1000))[0] for i, stroke in enumerate(strokes)]
    growing[300] = changed([growing[300]], lambda x: x * 1.1)[0]
    assert anomalous(Tool(signal).run(growing)) == [301]
    assert anomalous(Tool(signal, peak_limit_pct=15).run(growing)) == []


def test_faults_among_the_taught_strokes_do_no_harm():
    faults = [
        {"kind": "empty", "stroke": 1},
        {"kind": "double_sheet", "stroke": 19},
        {"kind": "slug", "stroke": 50},
    ]
    signal, strokes, _ = life(run_strokes=80, faults=faults)
    results = Tool(signal).run(strokes)
    assert anomalous(results) == [50]
    assert ["teaching" in result.quality for result in results] == [True] * 20 + [False] * 60


def test_a_press_that_starts_without_strip_is_taught_once_it_cuts():
    signal, strokes, _ = life(run_strokes=80, faults=[{"kind": "slug", "stroke": 70}])
    noise = [Stroke(row, 0.0) for row in np.random.default_rng(0).normal(size=(30, 1, 800))]
    results = Tool(signal).run([*noise, *strokes])
    assert "no_envelope" in results[25].quality
    assert anomalous(results) == [100]


def test_an_oiler_fault_is_one_alarm_and_no_anomaly():
    signal, strokes, _ = life(disturbances=QUIET, wear_rate=0, run_strokes=400)

    def dry(samples):
        level = np.median(samples[:, :30])
        return np.minimum(samples, level + 1.7 * (samples - level))

    tool = Tool(signal)
    assert anomalous(tool.run([*strokes[:100], *changed(strokes[100:300], dry), *strokes[300:]])) == []
    assert tool.alarms("friction") == [True, False]


@pytest.mark.parametrize(
    "press", [{}, {"process": "shear"}, {"process": "shear", "strokes_per_minute": 1000}]
)
def test_the_index_follows_simulated_wear_and_no_stroke_is_anomalous(press):
    signal, strokes, truth = life(**press)
    results = Tool(signal).run(strokes)
    assert anomalous(results) == []
    index = column(results, "index")
    assert np.corrcoef(index[20:], truth.radius_um[20:, 0])[0, 1] > 0.85


@pytest.mark.parametrize("process", ["fine", "shear"])
def test_without_wear_the_index_rises_under_a_fifth_as_much(outside_data, process):
    def highest_index(name):
        rows = np.load(outside_data / "synthetic-lives" / process / "test" / name)
        results = Tool(Signal(1000, ("ch0",))).run(Stroke(row[None] * 1.0, 0.0) for row in rows)
        return np.nanmax(column(results, "index"))

    assert highest_index("no-wear.npy") < highest_index("life-8.npy") / 5


def test_the_index_warning_needs_no_bundle():
    signal, strokes, _ = life()
    tool = Tool(signal, index_warning=3)
    tool.run(strokes)
    assert tool.alarms("wear_warning") == [True]


def test_the_two_high_measured_strokes_are_the_anomalies(outside_data):
    rows = np.loadtxt(outside_data / "measured" / "profiles.csv", delimiter=",")
    assert anomalous(Tool(Signal(1000, ("ch0",))).run(Stroke(row[None], 0.0) for row in rows)) == [269, 270]
