"""One self-contained HTML page, and the same figures as JSON."""

import base64
import io
import json
from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, PackageLoader
from matplotlib import rc_context
from matplotlib.figure import Figure

from trainer.scores import LifeScore, StationScore

REPORT_PAGE = "report.html"
REPORT_FIGURES = "report.json"
UNITS = {"um": "µm", "mm": "mm", "pct": "%"}

_PLOTTED_POINTS = 400
_BLUE, _GREY, _ORANGE, _RED = "#1f5fa8", "#777777", "#d98a1f", "#b3261e"


def number(value: float | None) -> str:
    return "–" if value is None else f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def picture(figure: Figure) -> str:
    """As an address for `<img>`, so that the page needs no other file."""
    buffer = io.BytesIO()
    with rc_context({"svg.hashsalt": "presswear", "svg.fonttype": "none"}):
        figure.savefig(buffer, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(buffer.getvalue()).decode()


def render(template: str, **values: Any) -> bytes:
    environment = Environment(loader=PackageLoader("trainer.report", "."), autoescape=True)
    environment.filters["number"] = number
    return environment.get_template(template).render(units=UNITS, **values).encode()


def report_files(figures: dict[str, Any], scores: Sequence[StationScore]) -> dict[str, bytes]:
    plots = [[picture(_plot(life, score)) for life in score.lives] for score in scores]
    return {
        REPORT_PAGE: render("report.html", report=figures, plots=plots),
        REPORT_FIGURES: json.dumps(figures, indent=1, allow_nan=False).encode() + b"\n",
    }


def _plot(life: LifeScore, score: StationScore) -> Figure:
    figure = Figure(figsize=(5.2, 3.3))
    figure.subplots_adjust(left=0.13, right=0.97, bottom=0.15, top=0.97)
    axes = figure.subplots()
    curve = life.curve
    some = slice(None, None, max(1, len(curve.strokes) // _PLOTTED_POINTS))
    strokes = curve.strokes[some]
    if score.calibration is None:
        axes.plot(strokes, curve.index[some], color=_BLUE)
        axes.set_ylabel("Wear index")
    else:
        growth = score.calibration.growth
        axes.fill_between(strokes, curve.low[some], curve.high[some], color=_BLUE, alpha=0.18, linewidth=0)
        axes.plot(strokes, curve.value[some], color=_BLUE, label="presswear, with 90 % interval", zorder=3)
        axes.plot(life.inspected_at, life.inspected_wear, "ko", markersize=4, label="Inspection", zorder=4)
        axes.axhline(score.calibration.default_limit, color=_RED, linewidth=1, label="Limit")
        axes.set_ylim(0, axes.get_ylim()[1] * 1.1)  # before the baselines, which may run far off
        if (counter := score.counter[0]) in life.counters:
            axes.plot(strokes, life.counters[counter][some], "--", color=_GREY, label="Stroke counter")
        if life.paper is not None:
            axes.plot(strokes, life.paper[some], color=_ORANGE, linewidth=0.8, label="Niemietz et al.")
        axes.set_ylabel(
            f"{growth.quantity.replace('_', ' ').capitalize()} ({UNITS[growth.unit]})", parse_math=False
        )
        axes.legend(fontsize=7, loc="lower right", frameon=False)
    axes.set_xlabel("Strokes since regrind" if life.from_new else "Strokes since the recording began")
    axes.spines[["top", "right"]].set_visible(False)
    return figure
