"""What the three commands share: one split, the workers, and the report."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from trainer.images.fit import WORK, check_out, introduce
from trainer.images.lesson import Lesson
from trainer.images.method.trial import Outcome, try_recipe, use_one_thread
from trainer.images.options import PhotoReading, Recipe, Sharing
from trainer.images.photos import PhotoSet, label_photos, load_photos
from trainer.output import write_folder
from trainer.parallel import Workers, open_workers
from trainer.progress import progress
from trainer.report.page import REPORT_PAGE, render

FIGURES = "trials.json"


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Bench:
    data: Path
    out: Path
    photos: PhotoSet
    lessons: dict[int, Lesson]  # by the network's size
    weights: dict[str | None, bytes]  # by file
    workers: Workers

    def run(self, recipes: Sequence[Recipe], description: str) -> list[Outcome]:
        tasks = [(each, self.weights.get(each.weights), self.lessons[each.size_px]) for each in recipes]
        outcomes = self.workers.map(try_recipe, tasks, cache_as=Outcome)
        return [outcome for _, outcome in zip(progress(tasks, description), outcomes, strict=True)]

    def report(
        self, title: str, verdict: str, tables: Sequence[Table], charts: dict[str, str], **figures: Any
    ) -> None:
        """To the terminal, the page and the JSON file."""
        from trainer.images.report import heading

        figures = heading(self.data, self.photos) | {"verdict": verdict} | figures
        page = render("image-method.html", title=title, report=figures, tables=tables, charts=charts)
        write_folder(self.out, {REPORT_PAGE: page, FIGURES: json.dumps(figures, indent=1).encode() + b"\n"})
        for table in tables:
            widths = [max(map(len, column)) for column in zip(table.columns, *table.rows, strict=True)]
            print(f"\n{table.title}{' (simulated pictures)' * self.photos.simulated}")
            for row in (table.columns, *table.rows):
                print("  ".join(map(str.ljust, row, widths)).rstrip())
        print(f"\n{verdict}\nWrote {self.out / REPORT_PAGE}.")


@contextmanager
def open_bench(
    data: Path, reading: PhotoReading, recipes: Sequence[Recipe], out: Path, sharing: Sharing
) -> Iterator[Bench]:
    """Finished trainings are kept until the report is written, so an interrupted command resumes."""
    check_out(out, FIGURES)
    labelled = label_photos(data, reading)
    with open_workers(sharing.jobs, sharing.cluster, sharing.cache or out / WORK / "cache") as workers:
        use_one_thread()
        from trainer.images import networks, timm

        for recipe in recipes:  # so that missing weights are told now, and not after hours
            networks.build(recipe, 2)
        files = {each.weights for each in recipes if each.weights and each.pretrained}
        sizes = dict.fromkeys(recipe.size_px for recipe in recipes)
        sets = [load_photos(labelled, reading, size, out / WORK) for size in sizes]
        photos = sets[0]
        introduce(photos)
        split = photos.split(recipes[0].seed)
        lessons = {
            size: Lesson(each.crops.mapped(), photos.labels, photos.truth, split)
            for size, each in zip(sizes, sets, strict=True)
        }
        weights: dict[str | None, bytes] = {file: timm.weights_file(file).read_bytes() for file in files}
        yield Bench(data, out, photos, lessons, weights, workers)
    shutil.rmtree(out / WORK, ignore_errors=True)  # Windows keeps a mapped file


def per_cent(share: float) -> str:
    return f"{100 * share:.2f} %"


def error_cell(photos: PhotoSet, outcomes: Sequence[Outcome]) -> str:
    errors = [each.mean_error for each in outcomes if each.mean_error is not None]
    return f"{np.mean(errors):.3g} {photos.labels.unit}" if errors else "–"
