"""The pictures of the image reports, each as an address for `<img>`."""

import base64
from collections.abc import Sequence

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from edge_agent.types import Floats, Pixels, Sighting
from trainer.images.checkpoint import Epoch
from trainer.images.labels import Labels
from trainer.images.scores import Band
from trainer.report.page import UNITS, picture

_BLUE, _GREY = "#1f5fa8", "#777777"
_MOST_NUMBERED = 32
_MOST_DOTS = 1500


def photo(pixels: Pixels) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(cv2.imencode(".jpg", pixels)[1].tobytes()).decode()


def _axes(across: str, up: str, size: tuple[float, float] = (5.2, 3.6)) -> tuple[Figure, Axes]:
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def confusion(counts: list[list[int]], names: Sequence[str], *, in_per_cent: bool = False) -> str:
    cells = np.array(counts)
    shares = 100 * cells / cells.sum(axis=1, keepdims=True).clip(1)
    figure, axes = _axes("Answer", "Label", (5.2, 4.8))
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
    if len(names) <= _MOST_NUMBERED:
        size, short = min(9, 100 / len(names)), [name[:20] for name in names]
        axes.set_xticks(range(len(names)), short, rotation=90, fontsize=size, parse_math=False)
        axes.set_yticks(range(len(names)), short, fontsize=size, parse_math=False)
        for row, column in zip(*np.nonzero(cells), strict=True):
            text = f"{shares[row, column]:.3g}" if in_per_cent else str(cells[row, column])
            colour = "white" if shares[row, column] > 50 else "black"
            axes.text(column, row, text, ha="center", va="center", fontsize=size, color=colour)
    return picture(figure)


def calibration(bands: Sequence[Band]) -> str:
    figure, axes = _axes("Stated confidence (%)", "Right (%)")
    axes.plot([0, 100], [0, 100], "--", color=_GREY, linewidth=1)
    for band in bands:
        point = 100 * band.confidence, 100 * band.accuracy
        axes.plot(*point, "o", color=_BLUE)
        axes.annotate(f"{band.pictures:,}", point, (4, -12), textcoords="offset points", fontsize=8)
    return picture(figure)


def learning(history: Sequence[Epoch]) -> str:
    figure, axes = _axes("Epoch", "Loss")
    epochs = range(1, len(history) + 1)
    axes.plot(epochs, [epoch.loss for epoch in history], ".-", color=_GREY, label="Training")
    axes.plot(epochs, [epoch.validation_loss for epoch in history], ".-", color=_BLUE, label="Validation")
    axes.locator_params("x", integer=True)
    axes.legend(frameon=False)
    return picture(figure)


def wear(seen: Sequence[Sighting], truth: Floats, labels: Labels) -> str:
    unit, some = UNITS[str(labels.unit)], slice(None, None, -(-len(truth) // _MOST_DOTS))
    figure, axes = _axes(f"Label ({unit})", f"Answer ({unit})")
    axes.axline((truth.min(), truth.min()), slope=1, linestyle="--", color=_GREY, linewidth=1)
    axes.plot(truth[some], np.array([each.value for each in seen], float)[some], ".", color=_BLUE, alpha=0.4)
    return picture(figure)


def accuracies(by_name: dict[str, list[float]]) -> str:
    figure, axes = _axes("", "Test accuracy (%)")
    axes.boxplot([100 * np.array(each) for each in by_name.values()])
    axes.set_xticks(range(1, len(by_name) + 1), list(by_name), parse_math=False)
    return picture(figure)
