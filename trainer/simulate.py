"""Simulated tool lives as a data folder that `trainer fit` reads with no further options."""

import csv
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.lib import format as npy_format

from edge_agent.errors import InputError
from edge_agent.readers import Layout
from edge_agent.readers.sidecar import FORMAT_VERSION, Sidecar, write_sidecar
from edge_agent.simulator import FAULTS, Life, PressSettings
from edge_agent.simulator.chance import generator
from edge_agent.types import Floats, Ints

TRUTH_FORMAT_VERSION = 1
_READING_ERROR_UM = 2.0  # of a radius read from a profile scan, plus a share of the radius
_READING_ERROR_SHARE = 0.02


@dataclass(frozen=True, slots=True)
class Order:
    settings: PressSettings
    lives: int = 4
    layout: Layout = "rows"
    keep_every: int = 1
    inspections: int = 5  # a life and station
    seed: int = 0

    def life(self, index: int) -> Life:
        """No two orders share a life unless they share the seed, so another seed gives test data."""
        return Life(self.settings, int(generator(self.seed, f"life {index}").integers(2**63)))


def write_lives(out: Path, order: Order, progress: Callable[[int, int], None] = lambda *_: None) -> list[int]:
    """Returns each life's strokes. `progress` is given the bytes written and the bytes in all."""
    _check(order)
    total_bytes = sum(4 * int(np.prod(_shape(order.life(index), order))) for index in range(order.lives))
    check_room(out, total_bytes, "Thin the lives with --keep-every.")
    (out / "truth").mkdir(parents=True)
    written, lengths, readings = 0, [], []
    for index in range(order.lives):
        life, run = order.life(index), f"life-{index + 1}"
        # The sidecar comes first: even if interrupted, no samples are there without their mark.
        write_sidecar(out / f"{run}.npy", _sidecar(life, order))
        with (out / f"{run}.npy").open("xb") as file:
            header = {"descr": "<f4", "fortran_order": False, "shape": _shape(life, order)}
            npy_format.write_array_header_1_0(file, header)
            for samples in _samples(life, order):
                written += file.write(samples.astype("<f4").tobytes())
                progress(written, total_bytes)
        truth = {field.name: getattr(life.truth, field.name) for field in fields(life.truth)}
        np.savez(
            out / "truth" / f"{run}.npz", format_version=TRUTH_FORMAT_VERSION, fault_names=FAULTS, **truth
        )
        readings += _inspect(life, run, order)
        lengths.append(len(life))
    if readings:
        with (out / "inspections.csv").open("x", newline="", encoding="utf-8") as table:
            writer = csv.DictWriter(table, list(readings[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(readings)
    return lengths


def _check(order: Order) -> None:
    if order.layout == "stream" and order.keep_every > 1:
        raise InputError("A continuous stream cannot be thinned. Use --keep-every with --layout rows.")
    if order.layout == "rows" and order.settings.cam:
        raise InputError(
            "Rows are already cut into strokes, and have no cam. Use --cam with --layout stream."
        )


def check_room(out: Path, total_bytes: int, remedy: str) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} exists and is not an empty folder. Choose another --out.")
    free_bytes = shutil.disk_usage(next(p for p in out.absolute().parents if p.exists())).free
    if total_bytes > free_bytes:
        raise InputError(
            f"This takes {total_bytes / 1e9:,.1f} GB, and {free_bytes / 1e9:,.1f} GB are free. {remedy}"
        )


def _kept(life: Life, order: Order) -> Ints:
    return np.union1d(np.arange(1, len(life), order.keep_every), [len(life)])


def _shape(life: Life, order: Order) -> tuple[int, ...]:
    channels = len(life.signal.channels)
    if order.layout == "stream":
        return life.stream_samples, channels + life.signal.has_cam
    strokes = len(_kept(life, order))
    return (strokes, channels, life.row_samples) if channels > 1 else (strokes, life.row_samples)


def _samples(life: Life, order: Order) -> Iterator[Floats]:
    if order.layout == "rows":
        return (samples for _, samples in life.batches(_kept(life, order)))
    return (b.samples if b.cam is None else np.column_stack([b.samples, b.cam]) for b in life.blocks())


def _sidecar(life: Life, order: Order) -> Sidecar:
    signal = life.signal
    return Sidecar(
        format_version=FORMAT_VERSION,
        sample_rate_hz=signal.sample_rate_hz,
        layout=order.layout,
        channels=(*signal.channels, "cam") if signal.has_cam else signal.channels,
        cam="cam" if signal.has_cam else None,
        unit=signal.unit,
        simulated=True,
        strokes=tuple(_kept(life, order).tolist()) if order.keep_every > 1 else None,
    )


def _inspect(life: Life, run: str, order: Order) -> list[dict[str, object]]:
    """Evenly spread from the new tool to the regrind; a single inspection is the one at the regrind."""
    rng, readings = generator(order.seed, f"inspections {run}"), []
    for stroke in np.unique(np.linspace(len(life), 1, order.inspections).round().astype(int)).tolist():
        for name, radius_um in zip(life.signal.channels, life.truth.radius_um[stroke - 1], strict=True):
            error_um = rng.normal(0, np.hypot(_READING_ERROR_UM, _READING_ERROR_SHARE * radius_um))
            station = {"station": name} if order.settings.stations > 1 else {}
            reading = f"{max(0, radius_um + error_um):.1f}"
            readings.append({"run": run, "stroke": stroke, **station, "edge_radius_um": reading})
    return readings
