"""Figures of the scores: RMSE over the grid, and wear curves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from trainer.study.grid import ESTIMATORS, Space
from trainer.study.panels import heat_map, panels, slant_labels
from trainer.study.run import StationStudy
from trainer.study.scoring import Curve
from trainer.study.table import BASELINES, FACTORS, SCORINGS, ranked

_COLOUR_REACH = 4  # times the baseline's error, either way


def rmse_by_factor(station: dict[str, Any], scorings: Sequence[str], unit: str) -> Figure:
    """Each cell is a dot in each panel."""
    figure, grid = panels(len(scorings), len(FACTORS), 2.4, sharey="row", sharex="col")
    for scoring, row_axes in zip(scorings, grid, strict=True):
        rows = ranked(station["rows"], scoring)
        for factor, axes in zip(FACTORS, row_axes, strict=True):
            levels = _levels(station["rows"], factor)
            for place, level in enumerate(levels):
                if errors := [row[f"{scoring}_rmse"] for row in rows if row[factor] == level]:
                    spread = (np.arange(len(errors)) * 0.618 + 0.5) % 1 - 0.5
                    axes.plot(place + 0.5 * spread, errors, "C0.", markersize=4, alpha=0.6)
                    axes.hlines(np.median(errors), place - 0.35, place + 0.35, "black", zorder=3)
            axes.axhline(station[scoring]["baseline_rmse"], color="C3", linestyle="--", linewidth=1)
            axes.set_xticks(range(len(levels)), levels)
            slant_labels(axes)
        row_axes[0].set(ylabel=f"{SCORINGS[scoring]}\nRMSE ({unit})", ylim=(0, None))
    for factor, axes in zip(FACTORS, grid[0], strict=True):
        axes.set_title(f"By {factor}")
    return figure


def rmse_grid(station: dict[str, Any], scorings: Sequence[str]) -> Figure:
    cells = {tuple(row[factor] for factor in FACTORS): row for row in station["rows"]}
    inputs = list(dict.fromkeys(key[:2] for key in cells))
    segments, estimators = _levels(station["rows"], "segment"), _levels(station["rows"], "estimator")
    labels = [f"{method.upper()}, {template}" for method, template in inputs], segments
    figure, grid = panels(len(scorings), len(estimators), 0.6 + 0.23 * len(inputs), sharex=True, sharey=True)
    for scoring, row_axes in zip(scorings, grid, strict=True):
        baseline = station[scoring]["baseline_rmse"] or 1e-9  # a line through two inspections is exact
        norm = LogNorm(baseline / _COLOUR_REACH, baseline * _COLOUR_REACH)
        for estimator, axes in zip(estimators, row_axes, strict=True):
            errors = [
                [cells[*each, segment, estimator][f"{scoring}_rmse"] for segment in segments]
                for each in inputs
            ]
            heat_map(axes, np.array(errors, dtype=float), labels, "RdBu_r", norm, ".3g")
            axes.set_title(estimator)
            slant_labels(axes)
        row_axes[0].set_ylabel(SCORINGS[scoring])
    return figure


def wear_curves(study: StationStudy, space: Space, lives: Sequence[int], unit: str) -> Figure:
    """A row for each life, and the scorings side by side."""
    outcome, counter = study.outcomes[space], study.best_counter
    columns = [("paper", outcome.paper, study.linear)]
    if counter:
        columns.append(("causal", outcome.causal, study.counters[counter]))
    figure, grid = panels(len(lives), len(columns), 2.2)
    for i, row_axes in zip(lives, grid, strict=True):
        life = study.lives[i]
        for (scoring, scored, baselines), axes in zip(columns, row_axes, strict=True):
            axes.set_title(f"{life.name}: {SCORINGS[scoring].lower()}" if i in baselines else life.name)
            if i not in scored.curves:
                axes.text(0.5, 0.5, scored.failures.get(i, "no inspections"), ha="center")
                axes.set_axis_off()
                continue
            for name, curve in scored.curves[i].items():
                _plot(axes, curve, name, color=f"C{ESTIMATORS.index(name)}", linewidth=0.9)
            if i in baselines:
                _plot(
                    axes,
                    baselines[i],
                    BASELINES[scoring],
                    color="grey",
                    ls="--" if scoring == "paper" else ":",
                )
                style = "ko-" if scoring == "paper" else "ko"
                axes.plot(life.inspected_at, life.inspected_wear, style, ms=3, lw=1, label="inspections")
            axes.set_ylabel(f"Wear ({unit})" if i in baselines else "Index")
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    for axes in grid[-1]:
        axes.set_xlabel("Strokes since regrind")
    lines = {line.get_label(): line for axes in grid.flat for line in axes.lines}
    figure.legend(lines.values(), lines.keys(), loc="outside upper center", ncols=4)
    return figure


def _plot(axes: Axes, curve: Curve, label: str, **style: Any) -> None:
    axes.plot(curve.strokes, curve.values, label=label, **style)


def _levels(rows: Sequence[dict[str, Any]], factor: str) -> list[str]:
    return list(dict.fromkeys(row[factor] for row in rows))
