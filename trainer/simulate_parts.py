"""Rendered parts as a data folder that `trainer fit-images` reads with no further options."""

import csv
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from edge_agent.errors import InputError
from edge_agent.release import MADE_BY
from edge_agent.simulator import PressSettings
from edge_agent.simulator.chance import generator
from edge_agent.simulator.parts import render_part, render_stroke
from edge_agent.simulator.truth import plan_life
from edge_agent.simulator.wear import run_length
from edge_agent.types import Pixels
from trainer.simulate import check_room

FORMAT_VERSION = 1
PAPER_RADII_UM = (0, *range(100, 801, 50))
MAX_PICTURES = 100_000

_RUN_ON = 1.04  # of a life: a model reads nothing beyond its labels, and must be able to read the limit
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 95)
_BYTES_A_PIXEL = 0.5  # at most, at that quality


@dataclass(frozen=True, slots=True)
class PartsOrder:
    parts: int  # of each radius, or of each life
    views: int
    lives: int | None  # None for the paper's radii
    size_px: int
    seed: int

    @property
    def pictures(self) -> int:
        return (self.lives or len(PAPER_RADII_UM)) * self.parts * self.views


@dataclass(frozen=True, slots=True)
class _Part:
    folder: str
    label: str
    render: Callable[[int, int], Pixels]  # a view at a size


def write_parts(out: Path, order: PartsOrder) -> Iterator[Path]:
    """Yields each picture's file once it is written. The index comes last, so half a set has none."""
    _check(out, order)
    out.mkdir(parents=True, exist_ok=True)
    mark = {"format_version": FORMAT_VERSION, "simulated": True, "made_by": MADE_BY, "seed": order.seed}
    (out / "simulated.json").write_text(json.dumps(mark, indent=2) + "\n", encoding="utf-8")
    rows = []
    for number, part in enumerate(_along_lives(order) if order.lives else _at_paper_radii(order), 1):
        (out / part.folder).mkdir(exist_ok=True)
        for view in range(order.views):
            image = f"{part.folder}/part-{number:06}-view-{view + 1}.jpg"
            cv2.imencode(".jpg", part.render(view, order.size_px), _JPEG)[1].tofile(out / image)
            life = {"life": part.folder} if order.lives else {}
            rows.append({"image": image, "label": part.label, "part": number, "view": view + 1, **life})
            yield out / image
    with (out / "index.csv").open("x", newline="", encoding="utf-8") as table:
        writer = csv.DictWriter(table, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def _check(out: Path, order: PartsOrder) -> None:
    if order.pictures > MAX_PICTURES:
        raise InputError(f"That would be {order.pictures:,} pictures. The limit is {MAX_PICTURES:,}.")
    check_room(
        out,
        round(order.pictures * order.size_px**2 * _BYTES_A_PIXEL),
        "Give fewer --parts or a smaller --size.",
    )


def _at_paper_radii(order: PartsOrder) -> Iterator[_Part]:
    for radius_um in PAPER_RADII_UM:
        label = f"{radius_um / 1000:.2f}mm"
        for seed in generator(order.seed, f"parts at {radius_um}").integers(2**63, size=order.parts).tolist():
            yield _Part(label, label, partial(render_part, radius_um, seed))


def _along_lives(order: PartsOrder) -> Iterator[_Part]:
    seeds = generator(order.seed, "photographed lives").integers(2**63, size=order.lives or 0)
    for number, seed in enumerate(seeds.tolist(), 1):
        strokes = round(_RUN_ON * run_length(PressSettings(), seed))
        truth = plan_life(PressSettings(run_strokes=strokes), seed)
        radius_um = truth.radius_um[:, 0]
        # Evenly in wear, since the run-in and the end take few strokes.
        shares = (np.arange(order.parts) + generator(seed, "photos").random(order.parts)) / order.parts
        for row in np.searchsorted(radius_um, radius_um[0] + shares * np.ptp(radius_um)).tolist():
            label = f"{radius_um[row]:.1f}um"
            yield _Part(f"life-{number}", label, partial(render_stroke, truth, seed, row + 1))
