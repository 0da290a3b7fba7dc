"""The demo's picture of a tool life, for a terminal or as plain lines."""

from collections import deque
from typing import Any

from rich.console import Console, ConsoleOptions, Group, RenderResult
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from edge_agent.simulator import LIMIT_RADIUS_UM
from edge_agent.types import Floats

_EVENTS_SHOWN = 3
_ROWS_AROUND_CHART = 14
_AXIS_COLUMNS = 5
_TOP_UM = 1.2 * LIMIT_RADIUS_UM


class View:
    def __init__(self, title: str, truth_um: Floats) -> None:
        self.title, self._truth_um = title, truth_um
        self.strokes: list[dict[str, Any]] = []
        self._alarms: set[str] = set()
        self._events: deque[str] = deque([""] * _EVENTS_SHOWN, maxlen=_EVENTS_SHOWN)

    def take(self, topic: str, message: dict[str, Any]) -> str:
        """Returns the message as one line."""
        if topic == "stroke":
            self.strokes.append(message)
            return "  ".join(f"{label} {value}" for label, value in self._figures().items())
        if message["kind"] == "alarm":
            (self._alarms.add if message["detail"]["active"] else self._alarms.discard)(
                message["detail"]["name"]
            )
        self._events.append(f"Stroke {message['stroke']:,}: {message['message']}")
        return self._events[-1]

    def summary(self) -> str:
        errors = [s["wear"]["value"] - self._truth(s) for s in self.strokes if s["wear"]["value"] is not None]
        said = f"{len(self.strokes):,} simulated strokes came through the broker."
        if not errors:
            return said
        rms_um = (sum(error**2 for error in errors) / len(errors)) ** 0.5
        return f"{said} The estimate was {rms_um:.1f} µm (RMS) from the simulator's truth."

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        figures = Table.grid(padding=(0, 2))
        figures.add_column(style="dim")
        figures.add_column(style="bold", no_wrap=True)
        for label, value in self._figures().items():
            figures.add_row(label, Text(value))
        alarms = Text(", ".join(sorted(self._alarms)), "bold red") if self._alarms else Text("none", "green")
        figures.add_row("Alarms", alarms)
        height = min(16, max(6, console.height - _ROWS_AROUND_CHART))
        chart = self._chart(max(10, min(options.max_width, 120) - 4 - _AXIS_COLUMNS), height)
        events = (Text(line, "dim", no_wrap=True, overflow="ellipsis") for line in self._events)
        body = Group(*chart, figures, *events)
        yield Panel(body, title=Text(self.title), width=min(options.max_width, 120))

    def _truth(self, stroke: dict[str, Any]) -> float:
        return float(self._truth_um[min(stroke["stroke"], len(self._truth_um)) - 1])

    def _figures(self) -> dict[str, str]:
        if not self.strokes:
            return {"Stroke": "waiting for the first"}
        stroke = self.strokes[-1]
        wear = stroke["wear"]
        estimate, remaining = f"unknown ({', '.join(stroke['quality'])})", "unknown"
        if wear["value"] is not None:
            estimate = f"{wear['value']:.0f} µm (90 %: {wear['low']:.0f} to {wear['high']:.0f})"
        if None not in (wear["remaining_strokes"], wear["remaining_low"], wear["remaining_high"]):
            remaining = "{remaining_strokes:,} strokes ({remaining_low:,} to {remaining_high:,})".format(
                **wear
            )
        return {
            "Stroke": f"{stroke['stroke']:,}",
            "Wear": estimate,
            "Simulated truth": f"{self._truth(stroke):.0f} µm",
            "Stage": (wear["stage"] or "unknown").replace("_", "-"),
            "Remaining": remaining,
        }

    def _chart(self, width: int, height: int) -> list[Text]:
        def row_of(wear_um: float) -> int:
            return min(height - 1, max(0, round(wear_um / _TOP_UM * (height - 1))))

        cells = [
            [("-", "red") if row == row_of(LIMIT_RADIUS_UM) else (" ", "")] * width for row in range(height)
        ]
        for column in range(width):
            index = (column + 1) * len(self._truth_um) // width - 1
            if 0 <= index < len(self.strokes):
                stroke = self.strokes[index]
                wear = stroke["wear"]
                if wear["value"] is not None:
                    for row in range(row_of(wear["low"]), row_of(wear["high"]) + 1):
                        cells[row][column] = ("░", "cyan")
                cells[row_of(self._truth(stroke))][column] = ("·", "bold yellow")
                if wear["value"] is not None:
                    cells[row_of(wear["value"])][column] = ("●", "bold cyan")
        labels = {0: "0", row_of(LIMIT_RADIUS_UM / 2): f"{LIMIT_RADIUS_UM / 2:.0f}"}
        labels[row_of(LIMIT_RADIUS_UM)] = f"{LIMIT_RADIUS_UM:.0f}"
        rows = [Text.assemble((f"{labels.get(row, ''):>3} │", "dim"), *cells[row]) for row in range(height)]
        legend = Text.assemble(
            "Edge radius in µm:  ",
            *(("● estimate  ", "bold cyan"), ("░ 90 % interval  ", "cyan")),
            *(("· truth  ", "bold yellow"), ("- limit", "red")),
        )
        return [legend, *reversed(rows), Text("    └" + "─" * width, "dim")]
