"""The part camera: accuracy on steel surfaces, time from frame to result, and the trainer's memory."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from benchmarks.table import Row, main
from edge_agent.bundle import load_vision
from edge_agent.vision.framing import Framing
from edge_agent.vision.pictures import read_picture

FOLDS = 5
REGION = (1424, 1424, 800, 800)  # of the paper's 3648 x 3648
TRAINER = [sys.executable, "-c", "from trainer.cli import main; main()"]


def trainer(*arguments):
    """Gives the wall time, the CPU time and the peak memory in MB."""
    started = time.perf_counter()
    process = subprocess.Popen([*TRAINER, *map(str, arguments)], stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"trainer {arguments[0]} failed.")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def write_index(file, rows):
    with file.open("w", newline="") as out:
        csv.writer(out).writerows([("image", "label", "part"), *rows])
    return file


def steel_fold(fold, work):
    """The trainer is not shown the fold. Gives (label, sighting) for its pictures, and the fit's cost."""
    from trainer.images.options import PhotoReading
    from trainer.images.photos import label_photos, load_photos
    from trainer.images.split import deal

    data = Path(os.environ["PRESSWEAR_DATA"]).resolve() / "steel-surfaces"
    photos = load_photos(label_photos(data, PhotoReading()), PhotoReading(), 128, work / "crops")
    folds = deal(photos.groups, photos.truth.astype(int), FOLDS, seed=2027)  # copies share a group
    rest = [
        (file, file.parent.name, file.name) for file, f in zip(photos.files, folds, strict=True) if f != fold
    ]
    cost = trainer("fit-images", write_index(work / "index.csv", rest), "--out", work / f"run-{fold}")
    trainer("export", work / f"run-{fold}", "--out", work / f"bundle-{fold}")
    model = load_vision(work / f"bundle-{fold}")
    tested = (photos.files[i] for i in np.flatnonzero(folds == fold))
    return [(file.parent.name, model.see(read_picture(file))) for file in tested], cost


def steel():
    if "PRESSWEAR_DATA" not in os.environ:
        raise SystemExit("Set PRESSWEAR_DATA to the folder that holds steel-surfaces.")
    pooled = []
    with tempfile.TemporaryDirectory() as work:
        for fold in range(FOLDS):
            answers, (wall_s, cpu_s, _) = steel_fold(fold, Path(work))
            pooled += answers
            yield Row(f"Steel, fold {fold + 1}", f"{_tally(answers)}; fit {wall_s:.0f} s, {cpu_s:.0f} CPU s")
    yield Row("Steel surfaces, int8, five folds pooled", _tally(pooled), "98.61 % (published, other split)")


def _tally(answers):
    wrong = Counter("flagged" if seen.quality else "wrong" for label, seen in answers if seen.label != label)
    accuracy = 100 * (1 - wrong.total() / len(answers))
    return f"{accuracy:.2f} % ({wrong['wrong']} wrong and {wrong['flagged']} flagged of {len(answers):,})"


def _in_large_frame(part):
    x, y, width, height = REGION
    frame = cv2.resize(part, (3648, 3648))
    frame[y : y + height, x : x + width] = cv2.resize(part, (width, height), interpolation=cv2.INTER_CUBIC)
    return frame


def _medians_ms(functions, frames, rounds=10):
    """In turns, so that a busy moment slows each alike."""
    times = [[] for _ in functions]
    for _ in range(rounds):
        for function, taken in zip(functions, times, strict=True):
            for frame in frames * 5:
                started = time.perf_counter()
                function(frame)
                taken.append(time.perf_counter() - started)
    return [1000 * float(np.median(taken)) for taken in times]


def speed():
    """No network's time depends on its weights, so a short training will do, and none for the paper's."""
    from trainer.images.networks import keras

    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        trainer("simulate-parts", "--out", work / "parts", "--parts", 4)
        trainer("fit-images", work / "parts", "--out", work / "run", "--epochs", 1)
        model = _unchecked_model(work / "run")
        parts = [read_picture(file) for file in sorted((work / "parts").rglob("*.[jp][pn]g"))[::64]]
    papers = keras.applications.MobileNet(weights=None, classes=16)
    large = Framing(model.optics.framing.size_px, REGION, (3648, 3648))
    cases = {
        "224 x 224": (model, parts),
        "3648 x 3648, region 800 x 800": (
            replace(model, optics=replace(model.optics, framing=large)),
            [_in_large_frame(part) for part in parts],
        ),
    }
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)  # as in the agent
    for name, (ours, frames) in cases.items():
        if any(ours.see(frame).quality for frame in frames):
            raise SystemExit("A frame was flagged, and so would skip part of the work.")

        def theirs(frame, crop=ours.crop):
            picture = cv2.cvtColor(cv2.resize(crop(frame), (224, 224)), cv2.COLOR_BGR2RGB)
            return papers.predict_on_batch(picture[None].astype(np.float32) / 255).argmax()

        ours_ms, theirs_ms = _medians_ms([ours.see, theirs], frames)
        yield Row(f"Frame to result, {name}", f"{ours_ms:.2f} ms", f"{theirs_ms:.2f} ms", theirs_ms / ours_ms)
    cv2.setNumThreads(threads)


def _unchecked_model(run):
    """The export's first attempt, whatever its accuracy after so short a training."""
    from trainer.export.bundle import bundle_files
    from trainer.export.vision import trials
    from trainer.images.run import load_image_run
    from trainer.output import write_folder

    write_folder(run / "bundle", bundle_files(None, next(trials(load_image_run(run), run)).part))
    return load_vision(run / "bundle")


def memory():
    """One epoch each, since later ones hold no more."""
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        trainer("simulate-parts", "--out", work / "many", "--parts", 117, "--size", 128)
        (work / "large").mkdir()
        rows = []
        with (work / "many" / "index.csv").open() as index:
            for number, row in enumerate(list(csv.DictReader(index))[::156]):
                file = work / "large" / f"{number}.jpg"
                cv2.imwrite(str(file), _in_large_frame(read_picture(work / "many" / row["image"])))
                rows.append((file, row["label"], number))
        write_index(work / "large" / "index.csv", rows)
        cases = {
            f"{len(rows)} photos of 3648 x 3648": ("large", "--region", ",".join(map(str, REGION))),
            "7,488 small photos": ("many",),
            "7,488 small photos, the paper's MobileNet": (
                "many",
                "--network",
                "mobilenet",
                "--weights",
                _v1(work),
            ),
        }
        for name, (data, *options) in cases.items():
            peak_mb = trainer("fit-images", work / data, "--out", work / "run", "--epochs", 1, *options)[2]
            yield Row(f"Peak memory of fit-images, {name}", f"{peak_mb:,.0f} MB")


def _v1(work):
    """Random weights take the same memory as ImageNet's."""
    from trainer.images.networks import keras

    keras.applications.MobileNet(include_top=False, weights=None).save_weights(work / "v1.weights.h5")
    return work / "v1.weights.h5"


if __name__ == "__main__":
    main({"steel": steel, "speed": speed, "memory": memory}, __doc__)
