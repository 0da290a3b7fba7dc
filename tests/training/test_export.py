"""Every method through fit, export and replay."""

import json
import os
import subprocess
from functools import cache

import numpy as np
import pytest

from edge_agent.bundle import load_force
from edge_agent.bundle.litert import LiteNetwork
from edge_agent.errors import InputError
from tests.core.press import Tool, life
from tests.core.test_state import assert_restoring_changes_nothing
from tests.mosquitto import Subscriber, mosquitto, wait_until  # noqa: F401
from tests.training.commands import replay, report, trainer, truth_um
from trainer.export import choose
from trainer.export.quantize import QUANTIZATIONS, quantize
from trainer.force.autoencoder import collapsed, train_encoder
from trainer.replay import replay as replay_in_float
from trainer.run import load_run
from trainer.stations import cleaned

METHODS = ["auto", "pca", "ae"]
OLD_RUNTIME = """
import json, sys
import numpy as np
from tflite_runtime.interpreter import Interpreter
model = Interpreter(sys.argv[1])
model.allocate_tensors()
given, taken = model.get_input_details()[0], model.get_output_details()[0]
answers = []
for row in np.load(sys.argv[2]):
    scale, zero = given["quantization"]
    row = np.rint(row / scale + zero) if scale else row
    model.set_tensor(given["index"], row.astype(given["dtype"])[None])
    model.invoke()
    scale, zero = taken["quantization"]
    answers.append(((model.get_tensor(taken["index"])[0].astype(float) - zero) * (scale or 1)).tolist())
print(json.dumps(answers))
"""


@pytest.fixture(scope="module")
def exported(lives, fitted):
    @cache
    def export(method):
        run = fitted(lives, method)[0]
        return run, run.parent / "bundle", trainer("export", run, "--out", run.parent / "bundle")

    return export


@pytest.mark.parametrize("method", METHODS)
def test_the_bundle_gives_the_float_models_wear_on_a_new_life(exported, new_life, method):
    run, bundle, printed = exported(method)
    assert "Latency" in printed
    assert ("agree with TSFEL" in printed) == (method == "pca")
    messages = replay(new_life / "life-1.npy", "--model", bundle, "--new-tool")
    assert {(m["model"], m["wear"]["unit"], m["wear"]["quantity"]) for m in messages} == {
        (load_force(bundle).id, "um", "edge_radius")
    }
    signal, strokes, _ = life(run_strokes=400, life_strokes=500)
    quantized, in_float = (
        replay_in_float(model, signal, strokes)["main"].value
        for model in (load_force(bundle), load_run(run).float_model())
    )
    assert np.abs(quantized - in_float).max() < 0.03 * np.ptp(in_float)
    miss = np.array([m["wear"]["value"] for m in messages]) - truth_um(new_life)[:, 0]
    assert np.sqrt(np.mean(miss**2)) < (12 if method == "auto" else 45)


def test_the_papers_estimators_give_no_value_from_an_unknown_start(exported, new_life):
    last = replay(new_life / "life-1.npy", "--model", exported("pca")[1])[-1]
    assert last["wear"]["value"] is None
    assert last["wear"]["index"] > 0
    assert "unknown_start" in last["quality"]


@pytest.mark.parametrize("cut", [0, 3, 19, 55])
def test_the_papers_estimators_survive_a_restart(exported, cut):
    signal, strokes, _ = life(run_strokes=80)
    model = load_force(exported("pca")[1])
    assert_restoring_changes_nothing(lambda: Tool(signal, model), strokes, cut)


@pytest.mark.parametrize("method", METHODS)
def test_fit_and_export_repeat_to_the_byte(exported, lives, tmp_path, method):
    trainer("fit", lives, "--out", tmp_path / "run", "--method", method, "--epochs", 40, "--wear-limit", 200)
    run, bundle, _ = exported(method)
    assert all(file.read_bytes() == (tmp_path / "run" / file.name).read_bytes() for file in run.iterdir())
    trainer("export", tmp_path / "run", "--out", tmp_path / "bundle")
    assert load_force(tmp_path / "bundle").id == load_force(bundle).id


@pytest.mark.parametrize("quantization", QUANTIZATIONS)
@pytest.mark.parametrize("method", METHODS)
def test_tflite_runtime_gives_the_same_answers(exported, tmp_path, method, quantization):
    if "PRESSWEAR_TFLITE_PYTHON" not in os.environ:
        pytest.skip("PRESSWEAR_TFLITE_PYTHON is not set")
    run = load_run(exported(method)[0])
    inputs, _ = run.model.stations[0].inputs(cleaned(run.strokes()[0][::10]), run.model.signal.sample_rate_hz)
    content = quantize(run.networks["main"], inputs, quantization)
    (tmp_path / "model.tflite").write_bytes(content)
    np.save(tmp_path / "inputs.npy", inputs)
    command = [os.environ["PRESSWEAR_TFLITE_PYTHON"], "-c", OLD_RUNTIME, "model.tflite", "inputs.npy"]
    old = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)
    ours = LiteNetwork(content)(inputs)
    np.testing.assert_allclose(old, ours, atol=0.02 * np.ptp(ours))


def test_the_integer_models_leave_room_for_more_wear_than_training_saw(exported):
    run = load_run(exported("pca")[0])
    inputs, _ = run.model.stations[0].inputs(cleaned(run.strokes()[0]), run.model.signal.sample_rate_hz)
    beyond = np.clip(1.5 * inputs, -8, 8)
    expected = run.networks["main"](beyond)
    found = LiteNetwork(quantize(run.networks["main"], inputs, "int8"))(beyond)
    np.testing.assert_allclose(found, expected, atol=0.02 * np.ptp(expected))


def test_export_fails_and_writes_nothing_where_no_quantization_passes(exported, tmp_path, monkeypatch):
    monkeypatch.setattr(choose, "MAX_ERROR", 0.0)
    with pytest.raises(InputError, match="No quantization"):
        trainer("export", exported("auto")[0], "--out", tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()


def test_export_fails_where_a_feature_differs_from_tsfel(exported, tmp_path, monkeypatch):
    from trainer import tsfel_check

    right = tsfel_check.compute
    monkeypatch.setattr(tsfel_check, "compute", lambda *arguments: 1.001 * right(*arguments))
    with pytest.raises(InputError, match="differ from TSFEL"):
        trainer("export", exported("pca")[0], "--out", tmp_path / "bundle")


def test_a_run_and_a_bundle_are_not_mistaken_for_each_other(exported):
    run, bundle, _ = exported("auto")
    with pytest.raises(InputError, match="training run"):
        load_force(run)
    with pytest.raises(InputError, match="not a run"):
        trainer("export", bundle, "--out", bundle.parent / "other")
    with pytest.raises(InputError, match="other files"):
        trainer("export", run, "--out", run)


def test_evaluate_scores_a_bundle_on_new_lives(exported, new_life, tmp_path):
    trainer("evaluate", exported("auto")[1], new_life, "--out", tmp_path / "report")
    (station,) = report(tmp_path / "report")["stations"]
    assert station["rmse"] < 12
    assert station["lives"][0]["inspections"] == 5
    assert "simulated" in (tmp_path / "report" / "report.html").read_text()


def test_a_collapsed_bottleneck_is_seen_and_never_returned():
    points = np.random.default_rng(0).uniform(1, 2, size=(100, 2))
    assert not collapsed(points)
    assert collapsed(points * [1, 0])
    assert collapsed(points[:, [0, 0]] * [1, 3])
    with pytest.raises(InputError, match="fewer than two directions"):
        train_encoder(np.zeros((60, 10)), epochs=1, seed=0)


@pytest.mark.parametrize("method", ["pca", "ae"])
def test_measured_profiles_reach_a_subscriber(outside_data, tmp_path, mosquitto, method):  # noqa: F811
    from tests.agent.rig import EDGE_AGENT

    file = outside_data / "measured" / "profiles.csv"
    trainer(
        "fit", file, "--layout", "rows", "--sample-rate", 1000, "--method", method, "--out", tmp_path / "run"
    )
    trainer("export", tmp_path / "run", "--out", tmp_path / "bundle")
    (tmp_path / "agent.toml").write_text(
        f'press = "p7"\nstate_dir = "state"\nmodel = "bundle"\n[mqtt]\nurl = "{mosquitto.url}"\n'
        f'[source]\nkind = "file"\npath = "{file}"\nlayout = "rows"\nsample_rate_hz = 1000\n'
    )
    with Subscriber(mosquitto.port) as subscriber:
        subprocess.run([*EDGE_AGENT, "run", "--config", tmp_path / "agent.toml"], check=True, timeout=120)
        wait_until(lambda: len(subscriber.unique("stroke")) == 400)
        published = [message["wear"]["index"] for message in subscriber.unique("stroke")]
    replayed = replay(file, "--layout", "rows", "--sample-rate", 1000, "--model", tmp_path / "bundle")
    assert published == [message["wear"]["index"] for message in replayed]
    assert published[-1] > published[10] > 0
