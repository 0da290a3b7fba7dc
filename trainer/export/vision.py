"""An image run to a full-integer model, measured in the agent's runtime against the float one."""

import time
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from edge_agent.bundle.litert import LitePictureNetwork
from edge_agent.bundle.manifest import NetworkFile, VisionPart
from edge_agent.errors import InputError
from edge_agent.types import Floats, Pixels
from edge_agent.vision.readout import Gauge
from trainer.export.bundle import Part
from trainer.export.quantize import quantize_pictures
from trainer.images import networks
from trainer.images.calibrate import calibrate, varied
from trainer.images.labels import Labels
from trainer.images.run import NETWORK_FILE, ImageRun
from trainer.images.scores import Score, score, sightings
from trainer.images.train import predict

MAX_LOSS = 0.005  # of the pictures, or for continuous wear of its range
_FILE = "vision.tflite"
# More pictures widen the ranges and fewer clip them, and either may be what hurts.
_CALIBRATION_PICTURES = (128, 64, 256, 32, 512, 16, 96, 48, 192, 24)
_TEST_TOLERANCE = 0.1  # of the logits' range: CPUs round differently, through fifty layers


@dataclass(frozen=True)
class Trial:
    part: Part[VisionPart]
    calibration_pictures: int
    float_result: float  # on the held-out pictures: see `_result`
    int8_result: float
    allowed_loss: float
    test: Score  # with guards and calibration, as the agent answers
    picture_s: float

    @property
    def passed(self) -> bool:
        return self.float_result - self.int8_result <= self.allowed_loss + 1e-9


def trials(run: ImageRun, folder: Path) -> Iterator[Trial]:
    """Stops after the first that passes."""
    model = _float_network(run, folder)
    held_out = np.concatenate([run.validation.pixels, run.test.pixels])
    truth = np.concatenate([run.validation.truth, run.test.truth])
    expected = predict(model, held_out, np.arange(len(held_out)))
    examples = np.concatenate([run.training.pixels, varied(run)])
    crops = np.array([run.framing.resize(crop.astype(np.uint8)) for crop in run.test_crops])
    for attempt, count in enumerate(dict.fromkeys(min(n, len(examples)) for n in _CALIBRATION_PICTURES)):
        some = np.random.default_rng(attempt).permutation(len(examples))[:count]
        content = quantize_pictures(networks.with_embedding(model, batch=1), examples[some])
        outputs = _Outputs(content)
        spec, optics = calibrate(run, outputs)
        started = time.perf_counter()
        found, embeddings = outputs(held_out)
        picture_s = (time.perf_counter() - started) / len(held_out)
        tolerance = float(_TEST_TOLERANCE * np.ptp(found) + 4 * np.std(found - expected))
        stored = NetworkFile(_FILE, "int8", outputs(crops)[0], tolerance)
        test = slice(len(run.validation.truth), None)
        seen = sightings(optics, run.labels, list(held_out[test]), found[test], embeddings[test])
        trial = Trial(
            Part(VisionPart(spec, optics, stored, run.test_crops), {_FILE: content}),
            count,
            _result(expected, truth, run.labels, optics.readout.gauge),
            _result(found, truth, run.labels, optics.readout.gauge),
            allowed_loss=MAX_LOSS if run.labels.continuous else max(MAX_LOSS, 1 / len(truth)),
            test=score(seen, truth[test], run.labels),
            picture_s=picture_s,
        )
        yield trial
        if trial.passed:
            return


class _Outputs:
    def __init__(self, content: bytes) -> None:
        self._network = LitePictureNetwork(content)

    def __call__(self, pictures: Pixels) -> tuple[Floats, Floats]:
        logits, embeddings = zip(*map(self._network, pictures), strict=True)
        return np.array(logits), np.array(embeddings)


def _result(logits: Floats, truth: Floats, labels: Labels, gauge: Gauge | None) -> float:
    """Accuracy. Bins are arbitrary, so for continuous wear it is 1 less the mean error over the range."""
    if labels.continuous and gauge:
        return float(1 - np.abs(gauge.read(logits[:, None])[0] - truth).mean() / np.ptp(gauge.values))
    return float(np.mean(logits.argmax(axis=1) == labels.classes(truth)))


def _float_network(run: ImageRun, folder: Path) -> Any:
    """Built from the recipe, so that nothing but numbers is taken from the file."""
    model = networks.build(run.recipe, len(run.labels.names), with_weights=False)
    try:
        model.load_weights(folder / NETWORK_FILE)
    except (OSError, ValueError, KeyError, zipfile.BadZipFile):
        raise InputError(
            f"The run {folder} has no sound {NETWORK_FILE}. Run `trainer fit-images` again."
        ) from None
    return model
