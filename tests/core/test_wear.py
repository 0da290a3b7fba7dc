"""The shipped bundles on simulated lives that they were not trained on."""

from dataclasses import replace

import numpy as np
import pytest

from edge_agent.errors import InputError
from edge_agent.force.detect import detect
from edge_agent.pipeline import Setup, standing
from edge_agent.pipeline.commands import Inspect, Regrind, SetupMode, Teach, UndoRegrind
from edge_agent.pipeline.settings import ToolSettings
from edge_agent.simulator import Life, PressSettings
from edge_agent.types import Gap
from tests.core.press import Tool, bundle, changed, column, life, rmse, width


@pytest.fixture
def signal():
    return life()[0]


@pytest.fixture
def strokes():
    return life()[1]


@pytest.fixture
def truth_um():
    return life()[2].radius_um[:, 0]


@pytest.fixture
def tool(signal):
    return Tool(signal, bundle("fine"))


@pytest.mark.parametrize("process", ["fine", "shear"])
@pytest.mark.parametrize("wear_rate", [0, 0.5, 2])
def test_it_follows_a_tool_at_any_rate(process, wear_rate):
    covered = []
    for seed in range(3):
        made = Life(PressSettings(process=process, wear_rate=wear_rate), seed)
        results = Tool(made.signal, bundle(process)).run(made.strokes(range(1, len(made) + 1, 4)))
        truth_um = made.truth.radius_um[::4, 0]
        assert rmse(results, truth_um) < 9
        covered.append(np.mean((column(results, "low") <= truth_um) & (truth_um <= column(results, "high"))))
    assert np.mean(covered) > 0.75
    if wear_rate == 0:
        assert results[-1].wear.remaining_strokes is None


def test_stages_alarms_and_remaining_strokes_over_a_life(signal, strokes, truth_um):
    tool = Tool(signal, bundle("fine"), wear_limit=170, wear_warning=120)
    results = tool.run(strokes)
    stages = [result.wear.stage for result in results]
    assert [stage for i, stage in enumerate(stages) if stage not in stages[max(0, i - 1) : i]] == [
        "run_in",
        "steady",
        "accelerated",
    ]
    assert tool.alarms("wear_warning") == tool.alarms("wear_limit") == [True]
    end = np.argmax(truth_um >= 170)
    late = results[int(0.8 * end)].wear
    assert late.remaining_low <= 0.2 * end <= late.remaining_high < 0.6 * end
    assert results[-1].wear.remaining_strokes == 0
    tool.run([Regrind(0, "second")])
    assert tool.alarms("wear_warning") == tool.alarms("wear_limit") == [True, False]


def test_an_unknown_start_is_wide_until_the_signal_narrows_it(signal, strokes, truth_um):
    tool = Tool(signal, bundle("fine"), new=False)
    assert standing(tool.setup, tool.state)[0].value is None
    results = tool.run(strokes[1500:])
    assert width(results[0]) > 1.5 * width(results[300])
    assert rmse(results, truth_um[1500:]) < 10
    assert all("unknown_start" in result.quality for result in results)
    assert "unknown_start" not in tool.run([Inspect(0, 200, "um"), strokes[-1]])[0].quality


def clip(samples):
    return np.minimum(samples, 0.8 * samples.max())


def lose_samples(samples):
    samples[:, 300:310] = np.nan
    return samples


@pytest.mark.parametrize(
    ("change", "word"),
    [(clip, "clipped"), (lose_samples, "missing_samples"), (lambda x: x[:, :3], "too_short")],
)
def test_flawed_strokes_are_counted_and_flagged_and_do_not_move_the_wear(tool, strokes, change, word):
    before = tool.run(strokes[:500])[-1]
    results = tool.run(changed(strokes[2500:2700], change))
    assert [result.stroke for result in results] == list(range(501, 701))
    assert all(word in result.quality and not result.anomalies for result in results)
    assert {(result.wear.value, result.wear.index) for result in results} == {
        (before.wear.value, before.wear.index)
    }
    assert results[-1].wear.high > before.wear.high


def test_the_last_value_is_not_repeated_for_ever(tool, strokes, truth_um):
    results = tool.run([*strokes[:500], *changed(strokes[500:1500], clip), *strokes[1500:1550]])
    assert results[1499].wear.value is None
    assert results[-1].wear.value == pytest.approx(truth_um[1549], abs=12)


def test_anomalous_and_setup_strokes_leave_no_trace(signal, strokes):
    double = changed(strokes[300:303], lambda x: 2 * x)
    setup = [SetupMode(0, True), *changed(strokes[2000:2050], lambda x: 0.9 * x), SetupMode(0, False)]
    plain = Tool(signal, bundle("fine")).run(strokes[:600])
    mixed = Tool(signal, bundle("fine")).run([*strokes[:300], *double, *setup, *strokes[300:600]])
    assert set(column(mixed[299:353])) == {plain[299].wear.value}
    assert all("setup" in result.quality for result in mixed[303:353])
    for field in ("value", "index"):
        np.testing.assert_array_equal(column(mixed[353:], field), column(plain[300:], field))


def test_teaching_again_keeps_wear_and_index(signal, strokes):
    plain = Tool(signal, bundle("fine")).run(strokes[:1600])
    taught = Tool(signal, bundle("fine")).run([*strokes[:1500], Teach(0), *strokes[1500:1600]])
    np.testing.assert_array_equal(column(taught), column(plain))
    np.testing.assert_allclose(column(taught[1500:], "index"), column(plain[1500:], "index"), atol=0.5)


def test_a_gap_widens_the_interval_and_the_signal_finds_the_wear_again(tool, strokes, truth_um):
    before = tool.run(strokes[:1000])[-1]
    tool.run([Gap(0, 1600 * 1.2, "power")])
    (unseen,) = standing(tool.setup, tool.state)
    assert unseen.high > truth_um[2600] > before.wear.high + 20
    after = tool.run(strokes[2600:2900])
    assert "gap" in after[0].quality
    assert rmse(after[50:], truth_um[2650:2900]) < 12


def test_a_gap_in_which_the_press_stood_still_costs_nothing_for_long(tool, strokes, truth_um):
    results = tool.run([*strokes[:1000], Gap(0, None, "power"), *strokes[1000:1300]])
    assert rmse(results[1050:], truth_um[1050:1300]) < 8


@pytest.mark.parametrize("off_um", [-10, 10, 60])
def test_an_inspection_corrects_the_wear_and_the_correction_lasts(signal, strokes, off_um):
    plain = Tool(signal, bundle("fine")).run(strokes[:1800])
    measured_mm = (plain[1499].wear.value + off_um) / 1000
    events = [*strokes[:1500], Inspect(0, measured_mm, "mm"), *strokes[1500:1800]]
    moved = (column(Tool(signal, bundle("fine")).run(events)) - column(plain))[1500:] / off_um
    assert 0.4 < moved[0] < 1.1
    assert 0.2 < moved[-1] < 1.3


def test_an_unannounced_regrind_gives_null_and_an_alarm_and_does_not_enter_the_life(tool, strokes):
    before = tool.run(strokes[:3200])[-1]
    results = tool.run(strokes[:60])
    assert all(result.wear.value is None and "wrong_tool" in result.quality for result in results[15:])
    assert tool.alarms("wrong_tool") == [True]
    assert tool.run(strokes[3200:3220])[-1].wear.value == pytest.approx(before.wear.value, abs=12)
    assert tool.alarms("wrong_tool") == [True, False]


@pytest.mark.parametrize("with_bundle", [True, False])
def test_an_unannounced_swap_gives_null_and_an_alarm(signal, strokes, with_bundle):
    tool = Tool(signal, bundle("fine") if with_bundle else None)
    tool.run(strokes[:500])
    last = tool.run(life(process="shear")[1][:10])[-1]
    assert (last.wear.value, last.wear.index) == (None, None)
    assert tool.alarms("wrong_tool") == [True]


def test_a_worn_tool_that_is_called_new_gets_no_value(tool, strokes):
    assert np.isnan(column(tool.run(strokes[3200:3260]))).all()
    assert tool.run([Inspect(0, 180, "um"), *strokes[3260:3270]])[-1].wear.value == pytest.approx(180, abs=10)


def test_another_tools_bundle_gives_no_value_from_the_first_stroke():
    signal, strokes, _ = life(process="shear")
    tool = Tool(signal, bundle("fine"))
    assert np.isnan(column(tool.run(strokes[:50]))).all()
    assert "shape unlike" in tool.state.alarms["wrong_tool"].message
    assert tool.alarms("wrong_tool") == [True]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"simulated": False}, "simulated data"),
        ({"sample_rate_hz": 500}, "at least 1000 Hz"),
        ({"channels": ("left", "right")}, "channels punch"),
        ({"unit": "V"}, "in kN"),
    ],
)
def test_a_bundle_that_does_not_fit_says_why_and_gives_no_value(signal, strokes, change, reason):
    other = replace(signal, **change)
    tool = Tool(other, bundle("fine"))
    assert reason in tool.setup.mismatch
    last = tool.run(changed(strokes[:50], lambda x: np.repeat(x, len(other.channels), axis=0)))[-1]
    assert (last.wear.value, last.model) == (None, None)
    assert "model_mismatch" in last.quality
    assert tool.alarms("model_mismatch") == [True]


def droop(samples):
    return samples - 0.04 * (samples - samples[:, :30].mean()).cumsum(axis=1) / samples.shape[1]


@pytest.mark.parametrize("change", [lambda x: 50 - x, lambda x: 0.8 * x, lambda x: x[:, 15:-10], droop])
def test_polarity_gain_window_and_droop_do_not_read_as_wear(tool, signal, strokes, change):
    expected = column(tool.run(strokes[:800]))
    found = column(Tool(signal, bundle("fine")).run(changed(strokes[:800], change)))
    assert np.abs(found - expected).mean() < 2


def test_a_faster_signal_and_a_stream_give_the_same_wear(truth_um):
    faster = Life(PressSettings(sample_rate_hz=4000), 0)
    assert rmse(Tool(faster.signal, bundle("fine")).run(faster.strokes(range(1, 801))), truth_um[:800]) < 6
    stream = Life(PressSettings(run_strokes=400), 0)
    results = Tool(stream.signal, bundle("fine")).run(detect(stream.blocks(), stream.signal))
    assert rmse(results, stream.truth.radius_um[:, 0]) < 6


def test_wear_carries_on_across_a_change_of_bundle(signal, strokes, truth_um):
    tool = Tool(signal)
    tool.run(strokes[:800])
    tool.setup = Setup(signal, ToolSettings(), bundle("fine"))
    first = tool.run(strokes[800:1500])
    assert rmse(first[50:], truth_um[850:1500]) < 8
    tool.setup = Setup(signal, ToolSettings(), replace(bundle("fine"), id="retrained"))
    second = tool.run(strokes[1500:1600])
    assert second[0].model == "retrained"
    assert second[0].wear.value == pytest.approx(first[-1].wear.value, abs=5)


def test_wear_comes_back_after_a_bundle_of_another_quantity(signal, strokes):
    fine = bundle("fine")
    (station,) = fine.spec.stations
    growth = replace(station.calibration.growth, quantity="worn_area", unit="pct")
    other = replace(station, calibration=replace(station.calibration, growth=growth))
    tool = Tool(signal, fine, new=False)
    tool.run([*strokes[1000:1100], Inspect(0, 95.0, "um")])
    (before,) = standing(tool.setup, tool.state)
    tool.setup = Setup(
        signal, ToolSettings(), replace(fine, id="area", spec=replace(fine.spec, stations=(other,)))
    )
    assert "unknown_start" in tool.run(strokes[1100:1110])[-1].quality
    tool.setup = Setup(signal, ToolSettings(), fine)
    (after,) = standing(tool.setup, tool.state)
    assert after.value == pytest.approx(before.value, abs=2)
    assert "unknown_start" not in tool.run(strokes[1110:1111])[-1].quality


def test_a_regrind_can_be_undone(tool, strokes, truth_um):
    tool.run([*strokes[:2000], Regrind(0, "second")])
    (ground,) = standing(tool.setup, tool.state)
    assert (ground.life, ground.stroke, ground.value) == ("second", 0, pytest.approx(20, abs=5))
    last = tool.run([*strokes[2000:2030], UndoRegrind(0), *strokes[2030:2100]])[-1]
    assert (last.life, last.stroke) == ("first", 2100)
    assert last.wear.value == pytest.approx(truth_um[2099], abs=12)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (UndoRegrind(0), "no regrind"),
        (Regrind(0, "x", "trim"), "no station 'trim'"),
        (Inspect(0, 5, "pct"), "measured in um"),
        (Inspect(0, 90, "mm"), "beyond"),
        (Inspect(0, float("nan"), "um"), "cannot have been measured"),
    ],
)
def test_a_command_that_cannot_apply_changes_nothing(tool, strokes, command, cause):
    tool.run(strokes[:30])
    before = standing(tool.setup, tool.state)
    with pytest.raises(InputError, match=cause):
        tool.run([command])
    assert standing(tool.setup, tool.state) == before
