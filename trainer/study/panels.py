"""The pieces that the study's figures share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from edge_agent.types import Floats

MOST_LIVES = 9  # in a figure with a panel for each life


def panels(rows: int, columns: int, height_in: float, **shared: Any) -> tuple[Figure, Any]:
    """A figure as wide as the page, or narrower with few columns, and its axes by [row, column]."""
    figure = Figure(figsize=(min(11.0, 1.4 + 4.4 * columns), rows * height_in + 0.4), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)


def heat_map(
    axes: Axes,
    values: Floats,
    labels: tuple[Sequence[str], Sequence[str]],
    colours: str,
    norm: Normalize,
    digits: str,
) -> AxesImage:
    """Each cell carries its value, or a dash where it has none. `labels` are of the rows and the columns."""
    image = axes.imshow(values, cmap=colours, norm=norm, aspect="auto", interpolation="none")
    for (row, column), value in np.ndenumerate(values):
        dark = not np.isnan(value) and np.mean(image.to_rgba(np.array(value))[:3]) < 0.45
        text = "–" if np.isnan(value) else format(value, digits)
        axes.text(column, row, text, ha="center", va="center", size=7, color="white" if dark else "black")
    axes.set_yticks(range(len(labels[0])), labels[0])
    axes.set_xticks(range(len(labels[1])), labels[1])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return image


def slant_labels(axes: Axes) -> None:
    for label in axes.get_xticklabels():
        label.set(rotation=35, horizontalalignment="right", rotation_mode="anchor")
