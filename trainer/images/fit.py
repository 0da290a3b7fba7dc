"""From DATA to a run with its report."""

import hashlib
import shutil
from pathlib import Path

import numpy as np

from edge_agent.bundle.manifest import IMAGE_RUN_FILE
from edge_agent.types import Floats, Pixels
from trainer.images.calibrate import calibrate
from trainer.images.lesson import Lesson
from trainer.images.options import PhotoReading, Recipe
from trainer.images.photos import PhotoSet, label_photos, load_photos
from trainer.images.run import NETWORK_FILE, image_run_files, new_run
from trainer.images.scores import score, sightings
from trainer.output import check_folder, write_folder

WORK = "presswear-work"  # crops and checkpoints, until the result is written
_LISTED = 10


def check_out(out: Path, marker: str) -> None:
    """Also allows what an interrupted command left."""
    check_folder(out, WORK if (out / WORK).is_dir() else marker)


def introduce(photos: PhotoSet) -> None:
    for sentence in photos.left_out[:_LISTED]:
        print(f"Left out: {sentence}")
    if len(photos.left_out) > _LISTED:
        print(f"Left out: {len(photos.left_out) - _LISTED:,} more, which the report lists.")
    print(*photos.describe(), sep="\n", flush=True)


def fit_images(data: Path, reading: PhotoReading, recipe: Recipe, out: Path) -> None:
    check_out(out, IMAGE_RUN_FILE)
    labelled = label_photos(data, reading)
    # TensorFlow is slow to load, so it waits until DATA is known to be sound.
    from trainer.images import networks
    from trainer.images.checkpoint import Checkpoint
    from trainer.images.report import Findings, report_files
    from trainer.images.train import predict, train

    model = networks.build(recipe, len(labelled.labels.names))
    photos = load_photos(labelled, reading, recipe.size_px, out / WORK)
    introduce(photos)
    split = photos.split(recipe.seed)
    print(
        f"{len(split.training):,} to train on, {len(split.validation):,} to stop and calibrate by, "
        f"{len(split.test):,} to test. {recipe.describe()}.",
        flush=True,
    )
    task = repr((photos.fingerprint, recipe, photos.truth.tolist(), photos.groups.tolist()))
    checkpoint = Checkpoint(out / WORK / f"checkpoint-{hashlib.sha256(task.encode()).hexdigest()[:16]}.npz")
    lesson = Lesson(photos.crops, photos.labels, photos.truth, split)
    history = train(model, recipe, lesson, checkpoint, lambda line: print(line, flush=True))

    both = networks.with_embedding(model)

    def outputs(pictures: Pixels) -> tuple[Floats, Floats]:
        found = predict(both, pictures, np.arange(len(pictures)))
        return found["logits"].astype(float), found["embedding"]

    run = new_run(photos, split, recipe)
    spec, optics = calibrate(run, outputs)
    tested = photos.crops[split.test]
    seen = sightings(optics, photos.labels, list(tested), *outputs(tested))
    result = score(seen, photos.truth[split.test], photos.labels)
    report = report_files(Findings(data, photos, split, recipe, history, spec.scale, seen, result), model)
    model.save(out / WORK / NETWORK_FILE)
    write_folder(
        out, {NETWORK_FILE: (out / WORK / NETWORK_FILE).read_bytes()} | report | image_run_files(run)
    )
    print(f"On the {'simulated ' * photos.simulated}test pictures: {result.describe(photos.labels)}.")
    shutil.rmtree(out / WORK)
