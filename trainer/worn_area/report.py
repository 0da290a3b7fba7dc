"""What `trainer worn-area` writes: the inspections, each edge's reading, and overlays to check by eye."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from trainer.worn_area.measure import Shade, worn_mask
from trainer.worn_area.region import load_grey
from trainer.worn_area.survey import Reading

_OVERLAY_WIDTH = 1000
_WORN_BGR, _REGION_BGR = (0, 90, 255), (255, 200, 0)


def write_inspections(out: Path, means: dict[tuple[str, str, int], float | None]) -> None:
    has_stations = any(station for _, station, _ in means)
    rows = [
        [run, stroke, *[station] * has_stations, f"{pct:.2f}"]
        for (run, station, stroke), pct in means.items()
        if pct is not None
    ]
    _write_table(
        out / "inspections.csv", ["run", "stroke", *["station"] * has_stations, "worn_area_pct"], rows
    )


def write_edges(out: Path, readings: Sequence[Reading]) -> None:
    rows = []
    for number, reading in enumerate(readings, 1):
        picture, pct = reading.picture, "" if reading.worn_pct is None else f"{reading.worn_pct:.2f}"
        overlay = _overlay_name(number, reading) if reading.region else ""
        note = reading.why_not and f"no number: {reading.why_not}"
        rows.append([picture.run, picture.stroke, picture.station, picture.edge, pct, overlay, note])
    _write_table(
        out / "edges.csv", ["run", "stroke", "station", "edge", "worn_area_pct", "overlay", "note"], rows
    )


def write_overlay(out: Path, number: int, reading: Reading, worn: Shade | None) -> None:
    """The picture with the measured region framed and the worn area tinted."""
    if reading.region is None or reading.surface is None:
        return
    grey = load_grey(reading.picture.path)
    black, white = np.percentile(reading.region.of(grey), [0.1, 99.9])
    shown = ((grey - black) * (235 / max(white - black, 1e-6)) + 10).clip(0, 255).astype(np.uint8)
    scale = _OVERLAY_WIDTH / max(grey.shape)
    resized = cv2.resize(shown, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    canvas = cv2.cvtColor(resized, cv2.COLOR_GRAY2BGR)
    x, y, width, height = (int(value * scale) for value in reading.region)
    if reading.worn_pct and reading.surface.bright is not None and worn:
        mask = worn_mask(reading.surface.bright, worn).astype(np.uint8)
        inside = canvas[y : y + height, x : x + width]
        tinted = cv2.resize(mask, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
        inside[tinted > 0] = 0.75 * inside[tinted > 0] + 0.25 * np.array(_WORN_BGR)
        outlines = cv2.findContours(tinted, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        cv2.drawContours(canvas, outlines, -1, _WORN_BGR, 1, offset=(x, y))
    cv2.rectangle(canvas, (x, y), (x + width - 1, y + height - 1), _REGION_BGR, 2)
    caption = np.zeros((36, *canvas.shape[1:]), np.uint8)
    text = f"No number: {reading.why_not}" if reading.worn_pct is None else f"{reading.worn_pct:.1f} % worn"
    cv2.putText(caption, text, (8, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (255, 255, 255), 1, cv2.LINE_AA)
    path = out / _overlay_name(number, reading)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(cv2.imencode(".jpg", np.vstack([caption, canvas]))[1].tobytes())


def _overlay_name(number: int, reading: Reading) -> str:
    picture = reading.picture
    words = re.findall(r"\w+", f"{picture.run} {picture.station} {picture.stroke} {picture.edge}")
    return f"overlays/{number:03}-{'-'.join(words)[:60]}.jpg"


def _write_table(path: Path, header: list[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("x", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])
