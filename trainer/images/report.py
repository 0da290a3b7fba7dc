"""The report of an image run: one page, and its figures as JSON."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from edge_agent.release import MADE_BY
from edge_agent.types import Sighting
from edge_agent.wear.photos import PhotoScale
from trainer.images import plots
from trainer.images.checkpoint import Epoch
from trainer.images.gradcam import attention, overlay
from trainer.images.options import Recipe
from trainer.images.photos import PhotoSet
from trainer.images.scores import Score
from trainer.images.split import Split
from trainer.report.page import REPORT_FIGURES, REPORT_PAGE, render

REPORT_FORMAT = 1
_SHOWN = 8


@dataclass(frozen=True)
class Findings:
    data: Path
    photos: PhotoSet
    split: Split
    recipe: Recipe
    history: list[Epoch]
    scale: PhotoScale | None
    seen: list[Sighting]  # of the test pictures
    score: Score


def heading(data: Path, photos: PhotoSet) -> dict[str, Any]:
    return {
        "format": REPORT_FORMAT,
        "made_by": MADE_BY,
        "title": data.resolve().name,
        "simulated": photos.simulated,
        "data": photos.describe(),
        "labels": asdict(photos.labels),
        "left_out": photos.left_out,
    }


def report_files(found: Findings, model: Any) -> dict[str, bytes]:
    photos, labels, test = found.photos, found.photos.labels, found.split.test
    names = [
        os.path.relpath(file, found.data if found.data.is_dir() else found.data.parent)
        for file in photos.files
    ]
    figures = heading(found.data, photos) | {
        "recipe": asdict(found.recipe),
        "network": found.recipe.describe(),
        "scale": found.scale and asdict(found.scale),
        "verdict": found.score.describe(labels),
        "test": {"accuracy": found.score.accuracy, **asdict(found.score)},
        "epochs": [epoch._asdict() for epoch in found.history],
        "split": {side: [names[i] for i in numbers] for side, numbers in asdict(found.split).items()},
    }
    charts = {
        "Confusion matrix": plots.confusion(found.score.confusion, labels.names),
        "Calibration, with the number of pictures": plots.calibration(found.score.bands),
        "Training": plots.learning(found.history),
    }
    if labels.values:
        charts["Wear"] = plots.wear(found.seen, photos.truth[test], labels)

    worst, typical = _choose(found)
    pictures = photos.crops[test[worst + typical]]
    cards = [
        {
            "file": names[test[i]],
            "label": f"{photos.truth[test[i]]:.4g}" if labels.continuous else _label(found, i),
            "seen": found.seen[i],
            "photo": plots.photo(np.hstack([picture, overlay(picture, heat)])),
        }
        for i, picture, heat in zip(worst + typical, pictures, attention(model, pictures), strict=True)
    ]
    galleries = {"The worst mistakes": cards[: len(worst)], "Right answers": cards[len(worst) :]}
    return {
        REPORT_PAGE: render("images.html", report=figures, charts=charts, galleries=galleries),
        REPORT_FIGURES: json.dumps(figures, indent=1, allow_nan=False).encode() + b"\n",
    }


def _label(found: Findings, tested: int) -> str:
    labels = found.photos.labels
    return labels.names[int(labels.classes(found.photos.truth[found.split.test[[tested]]])[0])]


def _choose(found: Findings) -> tuple[list[int], list[int]]:
    """The farthest or most confident mistakes, and right answers from all over the labels."""
    truth = found.photos.truth[found.split.test]

    def badness(i: int) -> float:
        seen = found.seen[i]
        return (seen.confidence or np.inf) if seen.value is None else abs(seen.value - truth[i])

    right = [seen.label == _label(found, i) for i, seen in enumerate(found.seen)]
    worst = sorted((i for i in range(len(truth)) if not right[i]), key=badness, reverse=True)[:_SHOWN]
    good = [int(i) for i in np.argsort(truth) if right[i]]
    return worst, good[:: max(1, -(-len(good) // _SHOWN))]
