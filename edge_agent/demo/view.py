"""The demo's picture of a tool life, for a terminal or as plain lines."""

from collections import deque
from typing import Any

from rich.console import Console, ConsoleOptions, Group, RenderResult
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from edge_agent.demo.chart import AXIS_COLUMNS, by_sensor, chart
from edge_agent.messages.topics import HEALTH, PART, STROKE
from edge_agent.types import Floats

_EVENTS_SHOWN = 3
_ROWS_AROUND_CHART = 17
_SENSORS = ("force", "camera", "fused")


class View:
    def __init__(self, title: str, truth_um: Floats) -> None:
        self.title, self._truth_um = title, truth_um
        self.strokes: list[dict[str, Any]] = []
        self._photos = 0
        self._flagged: list[int] = []
        self._flags = ""  # of the latest photo
        self._page_url: str | None = None
        self._alarms: frozenset[str] = frozenset()  # replaced, since another thread draws it
        self._events: deque[str] = deque([""] * _EVENTS_SHOWN, maxlen=_EVENTS_SHOWN)

    def take(self, topic: str, message: dict[str, Any]) -> str | None:
        """Returns the message as one line, unless it tells nothing new."""
        if topic == STROKE:
            self.strokes.append(message)
            return "  ".join(f"{label} {value}" for label, value in self._figures().items())
        if topic == HEALTH:
            before, self._page_url = self._page_url, (message["page"] or {}).get("url") or self._page_url
            return f"The agent's page: {self._page_url}" if self._page_url != before else None
        if topic == PART:
            return self._take_photo(message)
        if message["kind"] == "alarm":
            name = {message["detail"]["name"]}
            self._alarms = self._alarms | name if message["detail"]["active"] else self._alarms - name
            if not message["detail"]["active"]:
                return self._tell(message["stroke"], f"The alarm {name.pop()} has cleared.")
        return self._tell(message["stroke"], message["message"])

    def summary(self) -> str:
        said = (
            f"{len(self.strokes):,} simulated strokes and {self._photos:,} photos came through the broker; "
            f"{len(self._flagged):,} photos were flagged."
        )
        seen = [(by_sensor(stroke["wear"]), self._truth(stroke), stroke) for stroke in self.strokes]
        errors = [
            [estimates[name]["value"] - truth_um for name in _SENSORS]
            for estimates, truth_um, stroke in seen
            if len(estimates) == len(_SENSORS) and "sensors_disagree" not in stroke["quality"]
        ]
        if not errors:
            return said
        rms_um = ((sum(e**2 for e in each) / len(each)) ** 0.5 for each in zip(*errors, strict=True))
        figures = ", ".join(f"{name} {um:.1f} µm" for name, um in zip(_SENSORS, rms_um, strict=True))
        return f"{said}\nRMS error on the {len(errors):,} strokes without a disagreement: {figures}."

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        figures = Table.grid(padding=(0, 2))
        figures.add_column(style="dim")
        figures.add_column(style="bold", no_wrap=True)
        for label, value in self._figures().items():
            figures.add_row(label, Text(value))
        alarms = Text(", ".join(sorted(self._alarms)), "bold red") if self._alarms else Text("none", "green")
        figures.add_row("Alarms", alarms)
        figures.add_row("Page", Text(self._page_url or "not listening"))
        width, height = min(options.max_width, 120), min(16, max(6, console.height - _ROWS_AROUND_CHART))
        drawn = chart(self.strokes, self._truth_um, self._flagged, max(10, width - 4 - AXIS_COLUMNS), height)
        events = [Text(line, "dim", no_wrap=True, overflow="ellipsis") for line in tuple(self._events)]
        yield Panel(Group(*drawn, figures, *events), title=Text(self.title), width=width)

    def _take_photo(self, photo: dict[str, Any]) -> str | None:
        self._photos += 1
        before, self._flags = self._flags, ", ".join(photo["quality"])
        if self._flags:
            self._flagged.append(photo["stroke"])
        if self._flags == before:
            return None
        news = f"is flagged ({self._flags}), and gives no wear value" if self._flags else "is usable again"
        return self._tell(photo["stroke"], f"The photo {news}.")

    def _tell(self, stroke: int, news: str) -> str:
        self._events.append(f"Stroke {stroke:,}: {news}")
        return self._events[-1]

    def _truth(self, stroke: dict[str, Any]) -> float:
        return float(self._truth_um[min(stroke["stroke"], len(self._truth_um)) - 1])

    def _figures(self) -> dict[str, str]:
        if not self.strokes:
            return {"Stroke": "waiting for the first"}
        stroke = self.strokes[-1]
        wear = stroke["wear"]
        fused, remaining = f"unknown ({', '.join(stroke['quality'])})", "unknown"
        if wear["value"] is not None:
            fused = "{value:.0f} µm (90 %: {low:.0f} to {high:.0f})".format(**wear)
        if None not in (wear["remaining_strokes"], wear["remaining_low"], wear["remaining_high"]):
            remaining = "{remaining_strokes:,} ({remaining_low:,} to {remaining_high:,})".format(**wear)
        alone = {name: f"{each['value']:.0f} µm" for name, each in by_sensor(wear).items()}
        return {
            "Stroke": f"{stroke['stroke']:,} ({(wear['stage'] or 'stage unknown').replace('_', '-')})",
            "Force": alone.get("force", "unknown"),
            "Camera": alone.get("camera", "unknown"),
            "Fused": fused,
            "Simulated truth": f"{self._truth(stroke):.0f} µm",
            "Strokes left": remaining,
        }
