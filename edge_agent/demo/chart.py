"""Wear against strokes, drawn in characters."""

from collections.abc import Collection, Sequence
from typing import Any

from rich.text import Text

from edge_agent.simulator import LIMIT_RADIUS_UM
from edge_agent.types import Floats

AXIS_COLUMNS = 5
_TOP_UM = 1.2 * LIMIT_RADIUS_UM
# Each is drawn over those before it, so a sensor shows only where it leaves the fused figure.
_MARKS = {
    "limit": ("-", "red"),
    "90 %": ("░", "cyan"),
    "force": ("f", "bold magenta"),
    "camera": ("c", "bold green"),
    "truth": ("·", "bold yellow"),
    "fused": ("●", "bold cyan"),
    "flagged photo": ("x", "bold red"),
}


def by_sensor(wear: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The estimates that a message's `wear` holds. While the camera has none, the force stands alone."""
    estimates = {"fused": wear, "force": wear.get("force"), "camera": wear.get("camera")}
    if not estimates["camera"]:
        estimates["force"] = wear
    return {name: each for name, each in estimates.items() if each and each["value"] is not None}


def chart(
    strokes: Sequence[dict[str, Any]], truth_um: Floats, flagged: Collection[int], width: int, height: int
) -> list[Text]:
    """`flagged` are the strokes whose photo gave no value."""

    def row_of(wear_um: float) -> int:
        return min(height - 1, max(0, round(wear_um / _TOP_UM * (height - 1))))

    cells = [[(" ", "")] * width for _ in range(height)]
    for column in range(width):
        rows = {"limit": [row_of(LIMIT_RADIUS_UM)]}
        if 0 <= (index := (column + 1) * len(truth_um) // width - 1) < len(strokes):
            estimates = by_sensor(strokes[index]["wear"])
            rows |= {name: [row_of(each["value"])] for name, each in estimates.items()}
            rows["truth"] = [row_of(float(truth_um[index]))]
            if fused := estimates.get("fused"):
                rows["90 %"] = list(range(row_of(fused["low"]), row_of(fused["high"]) + 1))
        for name, mark in _MARKS.items():
            for row in rows.get(name, ()):
                cells[row][column] = mark
    axis = [("─", "dim")] * width
    for stroke in flagged:
        axis[min(width - 1, (stroke - 1) * width // len(truth_um))] = _MARKS["flagged photo"]
    labels = {row_of(um): f"{um:.0f}" for um in (0, LIMIT_RADIUS_UM / 2, LIMIT_RADIUS_UM)}
    lines = [Text.assemble((f"{labels.get(row, ''):>3} │", "dim"), *cells[row]) for row in range(height)]
    legend = Text("  ").join(Text(f"{sign} {name}", style) for name, (sign, style) in _MARKS.items())
    return [legend, *reversed(lines), Text.assemble(("    └", "dim"), *axis)]
