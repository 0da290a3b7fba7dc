"""The study's numbers as plain data. The page, the CSV file and the terminal show exactly these."""

import math
from collections.abc import Collection, Sequence
from dataclasses import asdict
from statistics import median
from typing import Any

from edge_agent.force.phases import WHOLE
from edge_agent.release import MADE_BY
from edge_agent.wear.estimators import Estimator
from trainer.lives import DataSet
from trainer.study.grid import Grid, Space
from trainer.study.outcome import Outcome, Scored
from trainer.study.run import StationStudy, mean_rmse
from trainer.study.scoring import Curve, inspection_edges

STUDY_FORMAT = 1
FACTORS = ("method", "template", "segment", "estimator")
SCORINGS = {"paper": "The paper's scoring", "causal": "Causal scoring"}
BASELINES = {"paper": "linear baseline", "causal": "stroke counter"}


def study_table(title: str, data: DataSet, grid: Grid, studies: Sequence[StationStudy]) -> dict[str, Any]:
    return {
        "format": STUDY_FORMAT,
        "made_by": MADE_BY,
        "title": title,
        "simulated": data.signal.simulated,
        "sample_rate_hz": data.signal.sample_rate_hz,
        "quantity": data.inspections and data.inspections.quantity,
        "unit": data.inspections and data.inspections.unit,
        "grid": asdict(grid),
        "stations": [_station(study, grid) for study in studies],
    }


def ranked(rows: Sequence[dict[str, Any]], scoring: str) -> list[dict[str, Any]]:
    """The rows that have this score, best first."""
    key = f"{scoring}_rmse"
    return sorted((row for row in rows if row[key] is not None), key=lambda row: row[key])


def _station(study: StationStudy, grid: Grid) -> dict[str, Any]:
    rows = [
        _row(study, space, outcome, estimator)
        for space, outcome in study.outcomes.items()
        for estimator in grid.estimators
    ]
    counter = study.best_counter
    return {
        "station": study.name,
        "channels": study.channels,
        "lives": [
            {"life": life.name, "strokes": len(life.numbers), "inspections": len(life.inspected_at)}
            for life in study.lives
        ],
        "paper": _summary(study, rows, "paper", study.linear),
        "causal": _summary(study, rows, "causal", study.counters[counter] if counter else {}),
        "counter": counter,
        "counter_rmse": {kind: mean_rmse(curves.values()) for kind, curves in study.counters.items()},
        "remarks": _remarks(study, rows),
        "rows": rows,
        "components": [
            {
                "template": space.template,
                "segment": space.segment,
                "life": study.lives[i].name,
                "cumulative_explained_variance": found.explained.round(4).tolist(),
                "absolute_correlations": {
                    name: [None if math.isnan(each) else each for each in values.round(4).tolist()]
                    for name, values in found.correlations.items()
                },
            }
            for space, outcome in study.outcomes.items()
            for i, found in outcome.structure.items()
        ],
    }


def _row(study: StationStudy, space: Space, outcome: Outcome, estimator: Estimator) -> dict[str, Any]:
    row: dict[str, Any] = {**space._asdict(), "estimator": estimator}
    counted = next(iter(study.counters.values()), {})
    notes = []
    for scoring, scored, lives in (
        ("paper", outcome.paper, study.linear),
        ("causal", outcome.causal, counted),
    ):
        curves = {i: scored.curves[i][estimator] for i in lives if i in scored.curves}
        # A mean over fewer lives than the baseline's could not be compared with it.
        row[f"{scoring}_rmse"] = mean_rmse(curves.values()) if len(curves) == len(lives) else None
        row[f"{scoring}_rmse_by_life"] = {study.lives[i].name: curve.rmse for i, curve in curves.items()}
        if scored.failures:
            notes.append(f"{SCORINGS[scoring]}: {_failure(study, scored)}.")
    return row | {"note": " ".join(notes)}


def _failure(study: StationStudy, scored: Scored) -> str:
    return f"{next(iter(scored.failures.values()))} for {_names(study, scored.failures)}"


def _names(study: StationStudy, lives: Collection[int]) -> str:
    return ", ".join(study.lives[i].name for i in sorted(lives))


def _summary(
    study: StationStudy, rows: Sequence[dict[str, Any]], scoring: str, baseline: dict[int, Curve]
) -> dict[str, Any] | None:
    errors = [row[f"{scoring}_rmse"] for row in ranked(rows, scoring)]
    to_beat = mean_rmse(baseline.values())
    if to_beat is None or not errors:
        return None
    return {
        "baseline_rmse": to_beat,
        "baseline_rmse_by_life": {study.lives[i].name: curve.rmse for i, curve in baseline.items()},
        "best_rmse": errors[0],
        "median_rmse": median(errors),
        "cells": len(errors),
        "cells_below_baseline": sum(error < to_beat for error in errors),
    }


def _remarks(study: StationStudy, rows: Sequence[dict[str, Any]]) -> list[str]:
    remarks = []
    if not any(len(life.inspected_at) for life in study.lives):
        remarks.append("There are no inspections, so nothing is scored, and the curves are an index.")
    else:
        if left_out := set(range(len(study.lives))) - study.linear.keys():
            remarks.append(
                f"The paper's scoring needs two inspections, and leaves out {_names(study, left_out)}."
            )
        if straight := [i for i in study.linear if len(inspection_edges(study.lives[i])) == 2]:
            remarks.append(
                f"With only two inspections ({_names(study, straight)}), the wear that the paper's scoring "
                "aims at is a straight line, which favours its linear baseline."
            )
        if not study.counters:
            remarks.append("The causal scoring needs two inspected lives from a regrind, so there is none.")
        elif joined := [i for i, life in enumerate(study.lives) if not life.from_new]:
            remarks.append(f"The causal scoring starts at a regrind, and leaves out {_names(study, joined)}.")
    if all(space.segment == WHOLE for space in study.outcomes):
        remarks.append("Only the whole stroke was studied.")
    if failed := sum(bool(row["note"]) for row in rows):
        remarks.append(f"In {failed} of {len(rows)} cells a reduction failed; the table's notes say where.")
    return remarks
