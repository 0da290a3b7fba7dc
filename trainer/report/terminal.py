"""The report's figures as a table in the terminal."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from trainer.report.page import number

_ERRORS = ("rmse", "counter_rmse", "paper_rmse")


def print_figures(figures: dict[str, Any]) -> None:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    for station in figures["stations"]:
        console.print(f"Station {station['station']} reads {station['model']}.")
        if station["rmse"] is not None or station["counter_rmse"] is not None:
            table = Table("Life", "presswear", "Stroke counter", "Paper's method", box=box.SIMPLE_HEAD)
            table.title = f"RMSE at the inspections, {station['unit']}"
            for row in [*station["lives"], {**station, "life": "mean"}]:
                table.add_row(row["life"], *(number(row[key]) for key in _ERRORS))
            console.print(table)
        console.print(*filter(None, (station["verdict"], station["warning"], *station["notes"])), sep="\n")
        if station["unit"]:
            console.print(
                f"Unless the agent's config sets one, the limit is {station['wear_limit']:g} "
                f"{station['unit']}."
            )
    if figures["simulated"]:
        console.print("These lives are simulated, and so are all figures above.")
