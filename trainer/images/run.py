"""An image run on disk: the float network, the recipe, and the pictures that export needs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from edge_agent.bundle.manifest import IMAGE_RUN_FILE
from edge_agent.plain import Array
from edge_agent.release import MADE_BY
from edge_agent.types import Ints, Pixels
from edge_agent.vision.framing import Framing
from edge_agent.vision.guards import Guards
from edge_agent.vision.pictures import read_picture
from trainer.images.labels import Labels
from trainer.images.options import Recipe
from trainer.images.photos import PhotoSet
from trainer.images.split import Split
from trainer.run_files import read_run, stored_run

RUN_FORMAT = 1
NETWORK_FILE = "model.keras"
_KEPT_TRAINING = 600
_KEPT_HELD_OUT = 750  # each of validation and test


@dataclass(frozen=True)
class Examples:
    pictures: Array  # (pictures, size, size, 3), as the network sees them
    truth: Array
    groups: Array

    @property
    def pixels(self) -> Pixels:
        return np.asarray(self.pictures, np.uint8)


@dataclass(frozen=True)
class ImageRun:
    made_by: str
    recipe: Recipe
    labels: Labels
    quantity: str
    simulated: bool
    by_life: bool
    framing: Framing
    guards: Guards
    training: Examples
    validation: Examples
    test: Examples
    test_crops: tuple[Array, ...]  # not yet at the network's size


def new_run(photos: PhotoSet, split: Split, recipe: Recipe) -> ImageRun:
    def examples(numbers: Ints, most: int) -> Examples:
        some = np.sort(np.random.default_rng(0).permutation(numbers)[:most])
        pictures: Any = photos.crops[some]  # an `Array` of any number type is stored as it is
        return Examples(pictures, photos.truth[some], photos.groups[some])

    # A whole photo would swell the bundle, and this size takes both steps of the resizing.
    shrink = Framing(recipe.size_px * 5 // 2)
    crops = (photos.framing.crop(read_picture(photos.files[i])) for i in split.training[[0, -1]])
    return ImageRun(
        MADE_BY,
        recipe,
        photos.labels,
        photos.quantity,
        photos.simulated,
        photos.grouped_by == "life",
        photos.framing,
        photos.guards,
        examples(split.training, _KEPT_TRAINING),
        examples(split.validation, _KEPT_HELD_OUT),
        examples(split.test, _KEPT_HELD_OUT),
        tuple(
            np.array(shrink.resize(crop) if max(crop.shape) > shrink.size_px else crop)
            for crop in crops
            if crop is not None
        ),
    )


def image_run_files(run: ImageRun) -> dict[str, bytes]:
    return stored_run(run, IMAGE_RUN_FILE, RUN_FORMAT)


def load_image_run(folder: Path) -> ImageRun:
    return read_run(ImageRun, folder, IMAGE_RUN_FILE, RUN_FORMAT, "fit-images")
