"""The default network on rendered parts: fit, export with a force run, and classify."""

import json
import os
import shutil
import subprocess

import cv2
import numpy as np
import pytest

from edge_agent.bundle import load_bundle, load_vision
from edge_agent.bundle.manifest import bundle_id
from edge_agent.errors import InputError
from edge_agent.simulator.parts import render_empty, render_part
from tests.images.kit import classify, save, texture
from tests.training.commands import report, trainer

RADII_UM = (0, 250, 800)
OLD_RUNTIME = """
import numpy as np
from tflite_runtime.interpreter import Interpreter
run = Interpreter("vision.tflite").get_signature_runner()
(name,) = run.get_input_details()
scale, zero = run.get_output_details()["logits"]["quantization"]
picture = (np.load("picture.npy").astype(int) - 128).astype(np.int8)
print(((run(**{name: picture[None]})["logits"][0].astype(float) - zero) * scale).tolist())
"""


def framed(part):
    return cv2.copyMakeBorder(part, 8, 8, 40, 8, cv2.BORDER_CONSTANT)


def photo(radius_um, seed, view=0):
    return framed(render_part(radius_um, seed, view, size_px=96))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    for part in range(60):
        radius_um = RADII_UM[part % 3]
        for view in range(2):
            save(folder / f"data/{radius_um}um/part{part}_view{view}.png", photo(radius_um, part, view))
    (folder / "data/simulated.json").write_text("{}")
    options = ("--region", "40,8,96,96", "--size", 64, "--epochs", 6)
    trainer("fit-images", folder / "data", "--out", folder / "run", *options)
    shutil.rmtree(folder / "data")
    trainer("simulate", "--out", folder / "lives", "--lives", 2, "--strokes", 300)
    trainer("fit", folder / "lives", "--out", folder / "force", "--method", "pca", "--segment", "whole")
    trainer("export", folder / "run", folder / "force", "--out", folder / "bundle")
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return load_vision(folder / "bundle")


def test_new_parts_are_read_rightly(model):
    truth = np.array(RADII_UM * 10)
    seen = [model.see(photo(radius_um, 1000 + number)) for number, radius_um in enumerate(truth)]
    assert sum(each.label == f"{um}um" for each, um in zip(seen, truth, strict=True)) >= 27
    assert sum(each.low <= um <= each.high for each, um in zip(seen, truth, strict=True)) >= 26
    assert model.crop(photo(0, 0)).shape == (96, 96, 3)


def test_the_bundle_holds_both_models_and_all_says_simulated(folder):
    bundle = load_bundle(folder / "bundle")
    assert bundle.force.id == bundle.vision.id == bundle.id
    assert bundle.vision.spec.simulated
    assert (bundle.vision.spec.scale.quantity, bundle.vision.spec.scale.highest) == ("edge_radius", 800)
    assert "These pictures are simulated" in (folder / "run/report.html").read_text()
    assert {file.suffix for file in (folder / "run").iterdir()} == {".json", ".npz", ".keras", ".html"}


def test_the_report_lists_a_split_by_part(folder):
    sides = report(folder / "run")["split"].values()
    assert [len({name.split("_")[0] for name in side}) for side in sides] == [48, 6, 6]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: photo(250, 7) // 8, {"dark"}),
        (lambda: cv2.multiply(photo(250, 7), (8, 8, 8)), {"bright"}),
        (lambda: np.full_like(photo(250, 7), 120), {"empty"}),
        (lambda: framed(render_empty(1, 96)), {"dark", "empty"}),
        (lambda: framed(cv2.GaussianBlur(render_part(250, 7, size_px=96), (0, 0), 5)), {"blurred"}),
        (lambda: np.random.default_rng(0).integers(0, 256, (112, 144, 3), np.uint8), {"unfamiliar"}),
        (lambda: framed(texture(0, 96)), {"unfamiliar"}),
        (lambda: framed(render_part(250, 7, size_px=96)[::-1]), {"unfamiliar"}),
        (lambda: np.roll(photo(250, 7), 32, axis=0), {"unfamiliar"}),
        (lambda: photo(250, 7)[:, :100], {"wrong_size"}),
    ],
)
def test_a_bad_picture_gets_a_word_and_no_answer(model, make, words):
    seen = model.see(make())
    assert seen.quality[0] in words
    assert (seen.label, seen.confidence, seen.value) == (None, None, None)


def closer(radius_um, seed):
    return framed(render_part(radius_um, seed, size_px=132)[18:-18, 18:-18])


def test_a_camera_that_was_moved_closer_is_noticed(model):
    seen = [model.see(closer(radius_um, 2000 + n)) for n, radius_um in enumerate(RADII_UM * 10)]
    words = [each.quality for each in seen if each.quality in ((), ("wrong_scale",))]
    assert len(words) >= 15
    assert words.count(("wrong_scale",)) >= len(words) / 2  # the agent distrusts the rest from a quarter on


def test_one_view_of_the_wrong_scale_discredits_the_others(model):
    sound = model.examine(photo(250, 7))
    assert model.conclude([sound, "dark"]).label == "250um"
    assert model.conclude([sound, "wrong_scale"]).value is None


def test_another_data_set_is_flagged(model, outside_data):
    files = sorted((outside_data / "steel-surfaces").glob("*/*0.jpg"))
    assert len(files) > 100
    assert all(model.see(framed(cv2.resize(cv2.imread(str(file)), (96, 96)))).quality for file in files)


def test_classify_goes_on_after_a_bad_file(folder, tmp_path):
    (tmp_path / "cut.jpg").write_bytes(b"\xff\xd8\xff")
    good = save(tmp_path / "good.png", photo(800, 99))
    (bad, line), result = classify(tmp_path, "--model", folder / "bundle")
    assert (bad["label"], bad["value"], bad["quality"]) == (None, None, ["unreadable"])
    assert (line["file"], line["label"], line["unit"], line["simulated"]) == (str(good), "800um", "um", True)
    assert line["low"] < line["value"] < line["high"]
    assert result.exit_code == 2
    assert "cut.jpg" in result.stderr


def test_views_give_one_answer_without_the_flagged_one(folder, tmp_path):
    files = [save(tmp_path / f"{view}.png", photo(250, 99, view) // (1 if view else 9)) for view in range(4)]
    (line,), _ = classify(*files, "--model", folder / "bundle", "--same-part")
    assert (line["label"], line["quality"]) == ("250um", [])
    assert [view["quality"] for view in line["views"]] == [["dark"], [], [], []]


def test_the_wrong_folder_as_a_model_is_explained(folder):
    with pytest.raises(InputError, match="is a training run"):
        classify("a.png", "--model", folder / "run")


def test_the_test_vectors_catch_other_preprocessing(folder, monkeypatch):
    from edge_agent.vision.framing import Framing

    resize = Framing.resize
    monkeypatch.setattr(Framing, "resize", lambda self, crop: resize(self, crop) // 8)
    with pytest.raises(InputError, match="the vision model is off"):
        load_bundle(folder / "bundle")


@pytest.mark.parametrize(
    ("parts", "cause"), [(["vision"], "has no vision model"), (["force", "vision"], "holds no model")]
)
def test_a_bundle_without_the_model_is_refused(folder, tmp_path, parts, cause):
    manifest = shutil.copytree(folder / "bundle", tmp_path / "bundle") / "manifest.json"
    document = json.loads(manifest.read_text()) | dict.fromkeys(parts)
    manifest.write_text(json.dumps(document | {"id": bundle_id(document)}))
    with pytest.raises(InputError, match=cause):
        load_vision(manifest.parent)


def test_the_model_is_all_integer(folder):
    from ai_edge_litert.interpreter import Interpreter

    tensors = Interpreter(str(folder / "bundle/vision.tflite")).get_tensor_details()
    assert {each["dtype"] for each in tensors} == {np.int8, np.int32}


def test_tflite_runtime_gives_the_same_answer(folder, model, tmp_path):
    if "PRESSWEAR_TFLITE_PYTHON" not in os.environ:
        pytest.skip("PRESSWEAR_TFLITE_PYTHON is not set")
    picture = model.optics.framing.resize(model.crop(photo(250, 5)))
    shutil.copy(folder / "bundle/vision.tflite", tmp_path)
    np.save(tmp_path / "picture.npy", picture)
    command = [os.environ["PRESSWEAR_TFLITE_PYTHON"], "-c", OLD_RUNTIME]
    old = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)
    ours = model.network(picture)[0]
    np.testing.assert_allclose(old, ours, atol=0.1 * np.ptp(ours))
