"""Opens a bundle, and trusts it only once its checksums and test vectors agree."""

import io
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge_agent.bundle.litert import LiteNetwork
from edge_agent.bundle.manifest import (
    ARRAYS,
    BUNDLE_FORMAT,
    MANIFEST,
    RUN_FILE,
    ForcePart,
    Manifest,
    bundle_id,
    checksum,
)
from edge_agent.errors import InputError
from edge_agent.force.views import Cleaned
from edge_agent.plain import Document, check_format, from_plain
from edge_agent.vision.model import VisionModel
from edge_agent.wear.model import ForceModel

MAX_FILE_BYTES = 256 * 2**20


@dataclass(frozen=True)
class Bundle:
    id: str
    force: ForceModel | None
    vision: VisionModel | None


def load_bundle(path: Path | str) -> Bundle:
    folder = Path(path)
    what = f"The bundle {folder}"
    document = _read_manifest(folder, what)
    files = {name: _read(folder, name, what) for name in document["files"]}
    for name, content in files.items():
        if checksum(content) != document["files"][name]:
            raise InputError(f"{what} is damaged: {name} does not match its checksum. Copy it again.")
    with np.load(io.BytesIO(files[ARRAYS]), allow_pickle=False) as stored:
        force = from_plain(Manifest, document, dict(stored), BUNDLE_FORMAT, what).force
    networks = {station: LiteNetwork(files[network.file]) for station, network in force.networks.items()}
    model = ForceModel(document["id"], force.model, networks)
    _run_test_vectors(model, force, what)
    return Bundle(document["id"], model, None)


def load_force(path: Path | str) -> ForceModel:
    if (force := load_bundle(path).force) is None:
        raise InputError(f"The bundle {path} has no force model. Export it with a run from `trainer fit`.")
    return force


def _read(folder: Path, name: str, what: str) -> bytes:
    file = folder / Path(name).name
    if not file.is_file():
        raise InputError(f"{what} has no {name}.")
    if file.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{what} is refused: {name} is larger than {MAX_FILE_BYTES >> 20} MB.")
    return file.read_bytes()


def _read_manifest(folder: Path, what: str) -> Document:
    if not folder.is_dir():
        raise InputError(f"{what} is not a folder. A bundle is the folder that `trainer export` writes.")
    if (folder / RUN_FILE).exists() and not (folder / MANIFEST).exists():
        raise InputError(f"{folder} is a training run. Make a bundle of it with `trainer export`.")
    try:
        document: Document = json.loads(_read(folder, MANIFEST, what))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{what} is damaged: {MANIFEST} is not JSON ({error}).") from None
    check_format(document, BUNDLE_FORMAT, what)
    if document.get("id") != bundle_id(document):
        raise InputError(
            f"{what} is damaged: {MANIFEST} was changed after the export. Limits go in the config."
        )
    return document


def _run_test_vectors(model: ForceModel, force: ForcePart, what: str) -> None:
    strokes = [Cleaned.of(samples) for samples in force.test_strokes]
    for station in model.spec.stations:
        inputs, _ = station.inputs(strokes, model.spec.signal.sample_rate_hz)
        stored = force.networks[station.name]
        miss = np.abs(model.networks[station.name](inputs) - stored.expected).max()
        if not miss <= stored.tolerance:
            raise InputError(
                f"{what} gives other answers here than at its export: station {station.name} is off by "
                f"{miss:.3g}, where {stored.tolerance:.3g} is allowed. Export it again with this version."
            )
