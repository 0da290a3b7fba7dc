"""What `manifest.json` holds, and the checksums that tie the folder together."""

import hashlib
import json
from dataclasses import dataclass

from edge_agent.plain import Array, Document
from edge_agent.vision.model import Optics, VisionSpec
from edge_agent.wear.model import ModelSpec

BUNDLE_FORMAT = 1
MANIFEST = "manifest.json"
ARRAYS = "arrays.npz"
RUN_FILE = "run.json"  # marks a training run, which users mistake for a bundle
IMAGE_RUN_FILE = "image-run.json"


@dataclass(frozen=True)
class NetworkFile:
    file: str
    quantization: str
    expected: Array  # (test strokes or crops, outputs)
    tolerance: float


@dataclass(frozen=True)
class ForcePart:
    model: ModelSpec
    stroke_samples: int  # of a typical training stroke
    networks: dict[str, NetworkFile]  # by station
    test_strokes: tuple[Array, ...]  # raw, each (channels, samples)


@dataclass(frozen=True)
class VisionPart:
    model: VisionSpec
    optics: Optics
    network: NetworkFile
    test_crops: tuple[Array, ...]  # the region at the camera's resolution, each (height, width, 3)


@dataclass(frozen=True)
class Manifest:
    made_by: str
    force: ForcePart | None = None
    vision: VisionPart | None = None


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def bundle_id(document: Document) -> str:
    """A hash of the manifest, which holds the checksum of every other file."""
    content = {key: value for key, value in document.items() if key != "id"}
    return checksum(json.dumps(content, sort_keys=True).encode())[:16]
