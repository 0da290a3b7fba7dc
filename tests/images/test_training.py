"""The paper's networks, weights, resuming and the method, on pictures so plain that tiny networks do."""

import json
import random

import numpy as np
import pytest

from edge_agent.bundle import load_vision
from edge_agent.errors import InputError
from tests.images.kit import bar, save, write_bars
from tests.training.commands import report, trainer
from trainer.images.options import usual_recipe

TINY = (
    "--network",
    "paper-cnn",
    "--size",
    32,
    "--filters",
    "8,16,16,16",
    "--dense-layers",
    1,
    "--dense-units",
    32,
)


@pytest.fixture(scope="module")
def bars(tmp_path_factory):
    return write_bars(tmp_path_factory.mktemp("bars"))


@pytest.fixture(scope="module")
def networks():
    from trainer.images import networks

    return networks


def trained(model):
    return sum(int(np.prod(each.shape)) for each in model.trainable_weights)


def test_the_papers_own_network_has_the_parameters_of_table_3(networks):
    assert trained(networks.build(usual_recipe("paper-cnn", None), 16)) == 2_273_680


def test_a_random_start_is_the_same_whoever_else_draws_numbers(networks, monkeypatch):
    """As the threads of a Dask worker do."""
    recipe, head = usual_recipe("paper-cnn", None).but(size_px=32, filters=(8, 8)), networks._head
    alone = networks.build(recipe, 2).get_weights()
    monkeypatch.setattr(networks, "_head", lambda *arguments: (random.random(), head(*arguments))[1])
    assert all(map(np.array_equal, alone, networks.build(recipe, 2).get_weights()))
    assert not np.array_equal(alone[0], networks.build(recipe.but(seed=1), 2).get_weights()[0])


def test_the_papers_mobilenet_takes_a_weights_file(networks, tmp_path):
    original = networks.keras.applications.MobileNet((32, 32, 3), include_top=False, weights=None)
    original.save_weights(tmp_path / "v1.weights.h5")
    model = networks.build(usual_recipe("mobilenet", str(tmp_path / "v1.weights.h5")).but(size_px=32), 16)
    assert trained(original) + trained(model.layers[-1]) == 3_223_376
    assert next(each.name for each in model.layers if each.trainable_weights) == "conv_pw_10"
    np.testing.assert_array_equal(
        model.get_layer("conv_pw_13").kernel, original.get_layer("conv_pw_13").kernel
    )
    blue_green_red = bar(0.5, 0)[None].astype(np.float32)
    coloured = model.layers[1](blue_green_red)
    np.testing.assert_allclose(coloured, blue_green_red[..., ::-1] / 127.5 - 1, atol=1e-5)


def test_missing_weights_are_an_error_and_leave_nothing(bars, networks, tmp_path, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError("no network")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    monkeypatch.setattr("keras.src.utils.file_utils.get_file", offline)
    for options, cause in [
        ((), "could not be fetched"),
        (("--network", "VGG16"), "ImageNet weights of Keras"),
        (("--network", "mobilenet", "--weights", tmp_path / "absent.h5"), "no weights file"),
        (("--network", "nonesuch"), "no network 'nonesuch'"),
    ]:
        with pytest.raises(InputError, match=cause):
            trainer("fit-images", bars, "--out", tmp_path / "run", *options)
    assert not (tmp_path / "run").exists()


def test_an_interrupted_run_resumes_to_the_same_result(bars, tmp_path, monkeypatch):
    from trainer.images.checkpoint import Checkpoint

    def fit(name):
        return trainer("fit-images", bars, "--out", tmp_path / name, *TINY, "--epochs", 4, "--dropout", 0.2)

    def save_and_stop(self, state, history, best, save=Checkpoint.save):
        save(self, state, history, best)
        if len(history) == 2:
            raise InterruptedError

    fit("whole")
    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(Checkpoint, "save", save_and_stop)
        fit("resumed")
    with pytest.raises(InputError, match="not finished"):
        trainer("export", tmp_path / "resumed", "--out", tmp_path / "bundle")
    assert "Resuming after epoch 2.\nEpoch 3" in fit("resumed")
    assert report(tmp_path / "resumed")["epochs"] == report(tmp_path / "whole")["epochs"]
    assert "a random start" in (tmp_path / "resumed/report.html").read_text()


@pytest.fixture(scope="module")
def continuous(tmp_path_factory):
    folder = tmp_path_factory.mktemp("continuous")
    rows = ["image,label,life"]
    for number, share in enumerate(np.random.default_rng(0).uniform(0.1, 0.9, 200)):
        save(folder / f"{number}.png", bar(share, number))
        rows.append(f"{number}.png,{200 * share:.2f}um,{number % 5}")
    (folder / "index.csv").write_text("\n".join(rows))
    trainer("fit-images", folder, "--out", folder / "run", *TINY, "--epochs", 40, "--learning-rate", 0.01)
    return folder / "run"


def test_continuous_wear_is_split_by_life_and_read_between_the_bins(continuous, tmp_path):
    sides = report(continuous)["split"].values()
    assert [len({int(name[:-4]) % 5 for name in side}) for side in sides] == [3, 1, 1]
    trainer("export", continuous, "--out", tmp_path / "bundle")
    model, shares = load_vision(tmp_path / "bundle"), np.linspace(0.2, 0.8, 40)
    values = np.array([model.see(bar(share, 1000 + n)).value for n, share in enumerate(shares)])
    assert np.abs(values - 200 * shares).mean() < 10
    assert len(set(values.round())) > 2 * 12  # bins within that range


def test_export_refuses_a_loss(continuous, tmp_path, monkeypatch):
    from trainer.export import vision

    def upside_down(self, pictures, right=vision._Outputs.__call__):
        logits, embeddings = right(self, pictures)
        return logits[:, ::-1], embeddings

    monkeypatch.setattr(vision._Outputs, "__call__", upside_down)
    monkeypatch.setattr(vision, "_CALIBRATION_PICTURES", (8,))
    with pytest.raises(InputError, match=r"int8 loses more than 0\.5 points"):
        trainer("export", continuous, "--out", tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()


def method(command, bars, out, *options):
    trainer(command, bars, "--out", out, "--size", 32, "--epochs", 1, "--jobs", 1, *options)
    return json.loads((out / "trials.json").read_text())


def test_the_search_resumes_from_the_trainings_that_were_done(bars, networks, tmp_path, monkeypatch):
    options = ("--network", "paper-cnn", "--trials", 2, "--cache", tmp_path / "cache")
    monkeypatch.setattr("trainer.cache.code_version", lambda: "fixed")
    first = method("search-images", bars, tmp_path / "first", *options)
    assert first["trials"][0]["recipe"] != first["trials"][1]["recipe"]
    monkeypatch.setattr("trainer.images.train.train", None)
    assert method("search-images", bars, tmp_path / "again", *options) == first


def test_repeats_add_up_their_confusion(bars, tmp_path):
    found = method("repeat-images", bars, tmp_path / "out", "--network", "paper-cnn", "--runs", 2)
    confusion = np.array(found["confusion"]["paper-cnn"])
    assert confusion.sum() == 2 * 4
    assert np.trace(confusion) / 8 == found["summaries"]["paper-cnn"]["mean"]


def test_a_frozen_backbone_does_better_than_a_guess(bars, tmp_path):
    found = method("compare-backbones", bars, tmp_path / "out", "--network", "mobilenet-v2", "--epochs", 5)
    (trial,) = found["trials"]
    assert trial["recipe"]["trained_layers"] == 1
    assert trial["validation_loss"] < np.log(2) - 0.02
