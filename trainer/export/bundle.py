"""The files of a bundle."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from edge_agent.bundle.litert import LiteNetwork
from edge_agent.bundle.manifest import (
    ARRAYS,
    BUNDLE_FORMAT,
    MANIFEST,
    ForcePart,
    Manifest,
    NetworkFile,
    VisionPart,
    bundle_id,
    checksum,
)
from edge_agent.force.views import Cleaned
from edge_agent.plain import to_plain
from edge_agent.release import MADE_BY
from edge_agent.types import Floats
from edge_agent.wear.model import ModelSpec
from trainer.output import npz_bytes

_TEST_STROKES = 4
_TEST_TOLERANCE = 0.02  # of the outputs' range: a few int8 steps, since CPUs round differently


T = TypeVar("T")


@dataclass(frozen=True)
class Part(Generic[T]):
    """One model of a bundle."""

    entry: T  # in the manifest
    files: dict[str, bytes]
    quantization: str = "int8"

    @property
    def size(self) -> int:
        return sum(map(len, self.files.values()))


def force_part(
    spec: ModelSpec,
    models: dict[str, bytes],
    quantization: str,
    strokes: Sequence[Cleaned],
    inputs: dict[str, Floats],
) -> Part[ForcePart]:
    """`inputs` are each station's for `strokes`, from which the test vectors are taken."""
    tested = np.linspace(0, len(strokes) - 1, _TEST_STROKES).astype(int)
    files, networks = {}, {}
    for number, (station, content) in enumerate(models.items(), start=1):
        file = f"station-{number}.tflite"  # a station's name is the user's text, and stays out of paths
        outputs = LiteNetwork(content)(inputs[station])
        files[file] = content
        networks[station] = NetworkFile(
            file, quantization, outputs[tested], _TEST_TOLERANCE * float(np.ptp(outputs))
        )
    length = int(np.median([stroke.samples.shape[1] for stroke in strokes]))
    force = ForcePart(spec, length, networks, tuple(strokes[i].samples for i in tested))
    return Part(force, files, quantization)


def bundle_files(force: Part[ForcePart] | None, vision: Part[VisionPart] | None) -> dict[str, bytes]:
    manifest = Manifest(MADE_BY, force.entry if force else None, vision.entry if vision else None)
    document, arrays = to_plain(manifest, BUNDLE_FORMAT)
    files = (force.files if force else {}) | (vision.files if vision else {})
    files[ARRAYS] = npz_bytes(arrays)
    document["files"] = {name: checksum(content) for name, content in files.items()}
    return {**files, MANIFEST: json.dumps({"id": bundle_id(document), **document}, indent=1).encode() + b"\n"}
