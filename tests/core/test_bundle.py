import json
import shutil

import pytest

from edge_agent.bundle import load_force
from edge_agent.bundle.manifest import bundle_id
from edge_agent.errors import InputError
from tests.core.press import MODELS


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(MODELS / "fine", tmp_path / "bundle")


def edit_manifest(folder, edit, *, sign):
    document = json.loads((folder / "manifest.json").read_text())
    edit(document)
    document["id"] = bundle_id(document) if sign else document["id"]
    (folder / "manifest.json").write_text(json.dumps(document))


@pytest.mark.parametrize("process", ["fine", "shear"])
def test_the_shipped_bundles_load_silently_and_are_marked_simulated(process, capfd):
    assert load_force(MODELS / process).spec.signal.simulated
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ["manifest.json", "arrays.npz", "station-1.tflite"])
def test_a_cut_or_missing_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(InputError, match=f"damaged: {name}"):
        load_force(folder)
    (folder / name).unlink()
    with pytest.raises(InputError, match=f"has no {name}"):
        load_force(folder)


def test_the_simulated_mark_cannot_be_edited_away(folder):
    edit_manifest(folder, lambda d: d["force"]["model"]["signal"].update(simulated=False), sign=False)
    with pytest.raises(InputError, match="changed after the export"):
        load_force(folder)


def test_the_test_vectors_catch_other_preprocessing(folder):
    edit_manifest(
        folder,
        lambda d: d["force"]["model"]["stations"][0]["views"][0]["template"].update(span=[0, 1]),
        sign=True,
    )
    with pytest.raises(InputError, match="other answers"):
        load_force(folder)


def test_a_newer_format_is_refused(folder):
    edit_manifest(folder, lambda d: d.update(format=99), sign=True)
    with pytest.raises(InputError, match="format 99"):
        load_force(folder)
