"""Figures of the reduced spaces, each fitted on one life: embeddings, explained variance, correlations."""

from collections.abc import Sequence

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from trainer.study.grid import Space
from trainer.study.panels import heat_map, panels
from trainer.study.run import StationStudy
from trainer.study.structure import CORRELATED_COMPONENTS, Structure

_MOST_DOTS = 3000


def embeddings(
    study: StationStudy, rows: Sequence[Sequence[tuple[Space, int]]], titles: Sequence[str]
) -> Figure:
    """A panel for each space and life. A row is of one method, and a column has one title."""
    figure, grid = panels(len(rows), len(titles), min(2.4, 11 / len(titles)))
    norm = Normalize(1, max(int(study.lives[life].numbers[-1]) for row in rows for _, life in row))
    for row, row_axes in zip(rows, grid, strict=True):
        row_axes[0].set_ylabel(row[0][0].method.upper())
        for (space, life), axes in zip(row, row_axes, strict=True):
            outcome = study.outcomes[space]
            axes.set(xticks=[], yticks=[])
            if life in outcome.points:
                some = slice(None, None, -(-len(outcome.points[life]) // _MOST_DOTS))
                x, y = outcome.points[life][some].T
                strokes = study.lives[life].numbers[some]
                axes.scatter(x, y, c=strokes, norm=norm, s=4, linewidths=0, rasterized=True)
            else:
                axes.text(0.5, 0.5, outcome.paper.failures[life].replace(" ", "\n"), ha="center", va="center")
    for title, axes in zip(titles, grid[0], strict=True):
        axes.set_title(title)
    figure.colorbar(ScalarMappable(norm), ax=grid, label="Stroke", fraction=0.03, pad=0.01, aspect=30)
    return figure


def explained_variance(study: StationStudy, spaces: Sequence[Space], lives: Sequence[int]) -> Figure:
    figure, (row,) = panels(1, len(spaces), 2.5, sharey=True)
    lines = {}
    for space, axes in zip(spaces, row, strict=True):
        for life in lives:
            if found := study.outcomes[space].structure.get(life):
                counts = np.arange(1, len(found.explained) + 1)
                (lines[study.lives[life].name],) = axes.plot(counts, found.explained, f"C{life}", linewidth=1)
        axes.set(title=space.template, xlabel="Components", ylim=(0, 1.02))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    row[0].set_ylabel("Share of the variance")
    figure.legend(lines.values(), lines.keys(), loc="outside right center")
    return figure


def correlations(groups: dict[str, list[Structure]]) -> Figure:
    """A panel for each group, with the mean over its lives."""
    figure, (row,) = panels(1, len(groups), 1.9, sharey=True)
    components = [f"PC{i + 1}" for i in range(CORRELATED_COMPONENTS)]
    for (title, found), axes in zip(groups.items(), row, strict=True):
        names = [name.replace("_", " ") for name in found[0].correlations]
        values = np.ma.masked_invalid([list(each.correlations.values()) for each in found])
        heat_map(
            axes, values.mean(axis=0).filled(np.nan), (names, components), "Blues", Normalize(0, 1), ".2f"
        )
        axes.set_title(title)
    return figure
