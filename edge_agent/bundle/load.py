"""Opens a bundle, and trusts it only once its checksums and test vectors agree."""

import io
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge_agent.bundle.litert import LiteNetwork, LitePictureNetwork
from edge_agent.bundle.manifest import (
    ARRAYS,
    BUNDLE_FORMAT,
    IMAGE_RUN_FILE,
    MANIFEST,
    RUN_FILE,
    ForcePart,
    Manifest,
    NetworkFile,
    VisionPart,
    bundle_id,
    checksum,
)
from edge_agent.errors import InputError
from edge_agent.force.views import Cleaned
from edge_agent.plain import Document, check_format, from_plain
from edge_agent.types import Floats
from edge_agent.vision.model import VisionModel
from edge_agent.wear.model import ForceModel

MAX_FILE_BYTES = 256 * 2**20


@dataclass(frozen=True)
class Bundle:
    id: str
    force: ForceModel | None
    vision: VisionModel | None


def load_bundle(path: Path | str, *, with_vision: bool = True) -> Bundle:
    """Without its vision model, a bundle loads no OpenCV."""
    folder = Path(path)
    what = f"The bundle {folder}"
    document = _read_manifest(folder, what)
    files = {name: _read(folder, name, what) for name in document["files"]}
    for name, content in files.items():
        if checksum(content) != document["files"][name]:
            raise InputError(f"{what} is damaged: {name} does not match its checksum. Copy it again.")
    with np.load(io.BytesIO(files[ARRAYS]), allow_pickle=False) as stored:
        manifest = from_plain(Manifest, document, dict(stored), BUNDLE_FORMAT, what)
    force, vision, name = manifest.force, manifest.vision, document["id"]
    if not force and not vision:
        raise InputError(f"{what} holds no model.")
    return Bundle(
        name,
        _force_model(name, force, files, what) if force else None,
        _vision_model(name, vision, files, what) if vision and with_vision else None,
    )


def load_force(path: Path | str) -> ForceModel:
    if (force := load_bundle(path, with_vision=False).force) is None:
        raise InputError(f"The bundle {path} has no force model. Export it with a run from `trainer fit`.")
    return force


def load_vision(path: Path | str) -> VisionModel:
    if (vision := load_bundle(path).vision) is None:
        raise InputError(
            f"The bundle {path} has no vision model. Export it with a run from `trainer fit-images`."
        )
    return vision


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
    if (
        any((folder / name).exists() for name in (RUN_FILE, IMAGE_RUN_FILE))
        and not (folder / MANIFEST).exists()
    ):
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


def _force_model(name: str, force: ForcePart, files: dict[str, bytes], what: str) -> ForceModel:
    networks = {station: LiteNetwork(files[network.file]) for station, network in force.networks.items()}
    strokes = [Cleaned.of(samples) for samples in force.test_strokes]
    for station in force.model.stations:
        inputs, _ = station.inputs(strokes, force.model.signal.sample_rate_hz)
        _compare(
            networks[station.name](inputs), force.networks[station.name], what, f"station {station.name}"
        )
    return ForceModel(name, force.model, networks)


def _vision_model(name: str, vision: VisionPart, files: dict[str, bytes], what: str) -> VisionModel:
    network = LitePictureNetwork(files[vision.network.file])
    pictures = (vision.optics.framing.resize(crop.astype(np.uint8)) for crop in vision.test_crops)
    _compare(np.array([network(each)[0] for each in pictures]), vision.network, what, "the vision model")
    return VisionModel(name, vision.model, vision.optics, network)


def _compare(found: Floats, stored: NetworkFile, what: str, part: str) -> None:
    miss = np.abs(found - stored.expected).max()
    if not miss <= stored.tolerance:
        raise InputError(
            f"{what} gives other answers here than at its export: {part} is off by "
            f"{miss:.3g}, where {stored.tolerance:.3g} is allowed. Export it again with this version."
        )
