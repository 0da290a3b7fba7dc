"""What `trainer study` writes and prints."""

import csv
import io
import json
import re
from collections.abc import Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from trainer.report.page import UNITS, number, render
from trainer.study import outcome, panels, reductions, segments
from trainer.study.pictures import pictures_of
from trainer.study.run import StationStudy
from trainer.study.table import BASELINES, FACTORS, SCORINGS, ranked

STUDY_PAGE, STUDY_CSV, STUDY_JSON = "study.html", "study.csv", "study.json"

_BEST_ROWS = 5
# Where a spreadsheet could start a cell: some locales split a line at semicolons, whatever the quotes say.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[ \"]*[=+\-@])")


def study_files(table: dict[str, Any], studies: Sequence[StationStudy]) -> dict[str, bytes]:
    page = render(
        "study.html",
        study=table,
        pictures=[pictures_of(*each, table) for each in zip(studies, table["stations"], strict=True)],
        ranked=ranked,
        best_rows=_BEST_ROWS,
        scorings=SCORINGS,
        baselines=BASELINES,
        aligned_on=segments.ALIGNED_ON_STROKES,
        neighbours=reductions.NEIGHBOURS,
        training_strokes=reductions.MOST_TRAINING_STROKES,
        most_folds=outcome.MOST_FOLDS,
        most_lives=panels.MOST_LIVES,
    )
    return {
        STUDY_PAGE: page,
        STUDY_CSV: _csv(table),
        STUDY_JSON: json.dumps(table, indent=1, allow_nan=False).encode() + b"\n",
    }


def print_best(table: dict[str, Any]) -> None:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    for station in table["stations"]:
        console.print(f"Station {station['station']}")
        for scoring, title in SCORINGS.items():
            if summary := station[scoring]:
                best = Table(*map(str.capitalize, (*FACTORS, *SCORINGS)), box=box.SIMPLE_HEAD)
                best.title = f"{title}: best rows, RMSE in {UNITS[table['unit']]}"
                for row in ranked(station["rows"], scoring)[:_BEST_ROWS]:
                    errors = (number(row[f"{each}_rmse"]) for each in SCORINGS)
                    best.add_row(*(row[factor] for factor in FACTORS), *errors)
                console.print(best)
                console.print(
                    f"{summary['cells_below_baseline']} of {summary['cells']} cells are below the "
                    f"{BASELINES[scoring]} ({number(summary['baseline_rmse'])}). "
                    f"The median cell has {number(summary['median_rmse'])}.\n"
                )
        for remark in station["remarks"]:
            console.print(remark)
    if any(station[scoring] for station in table["stations"] for scoring in SCORINGS):
        console.print("The best of a grid is flattered by being picked on the lives that score it.")
    if table["simulated"]:
        console.print("These lives are simulated, and so are all figures above.")


def as_text(cell: object) -> object:
    """Keeps a spreadsheet from running a station's or a life's name as a formula."""
    return _FORMULA.sub("'", cell) if isinstance(cell, str) else cell


def _csv(table: dict[str, Any]) -> bytes:
    scores = ["paper_rmse", "linear_rmse", "causal_rmse", "counter_rmse"]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["station", *FACTORS, *scores, "unit", "simulated", "note"])
    for station in table["stations"]:
        for row in station["rows"]:
            errors = [
                error
                for scoring in SCORINGS
                for error in (row[f"{scoring}_rmse"], station[scoring] and station[scoring]["baseline_rmse"])
            ]
            cells = [
                station["station"],
                *(row[factor] for factor in FACTORS),
                *(error and float(f"{error:.5g}") for error in errors),
                table["unit"],
                str(table["simulated"]).lower(),
                row["note"],
            ]
            writer.writerow(map(as_text, cells))
    return text.getvalue().encode()
