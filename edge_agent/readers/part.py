"""One file of a recording, with the options and its sidecar applied."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from edge_agent.errors import InputError
from edge_agent.readers.clock import agree, settle_rate
from edge_agent.readers.contents import Contents, Layout, Piece
from edge_agent.readers.facts import with_unit
from edge_agent.readers.formats import read_contents
from edge_agent.readers.headings import conversion, split_heading
from edge_agent.readers.selection import Selection, select
from edge_agent.readers.sidecar import Sidecar
from edge_agent.types import Floats, Signal

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Options:
    sample_rate_hz: float | None
    channels: Sequence[str | int]
    cam: str | int | None
    unit: str | None


@dataclass(frozen=True, slots=True)
class Part:
    path: Path
    signal: Signal
    layout: Layout
    contents: Contents
    selection: Selection
    rate_source: str

    def force(self, piece: Piece) -> Floats:
        samples: Floats = piece.samples.take(self.selection.columns, axis=1)
        if any(factor != 1 for factor in self.selection.factors):
            samples *= self.selection.factors
        samples[np.isinf(samples)] = np.nan
        return samples


def read_file(file: Path, layout: Layout, options: Options, like: Contents | None = None) -> Contents:
    if file.stat().st_size == 0:
        raise InputError(f"{file} is empty.")
    return (like and like.alike and like.alike(file)) or read_contents(file, layout, options.channels)


def settle(file: Path, contents: Contents, layout: Layout, sidecar: Sidecar, options: Options) -> Part:
    rate_hz = agreed(file, "sample rate", sidecar.sample_rate_hz, options.sample_rate_hz, agree)
    rate_hz = agreed(file, "sample rate", contents.rate_hz, rate_hz, agree, "the file")
    unit = agreed(file, "unit", sidecar.unit, options.unit, lambda a, b: conversion(a) == conversion(b))
    headings = contents.headings
    if sidecar.channels is not None:
        names = _one_a_column(file, "channels", sidecar.channels, len(headings))
        headings = tuple(map(with_unit, names, (split_heading(heading)[1] for heading in headings)))
    chosen = select(
        file, headings, options.channels, sidecar.cam if options.cam is None else options.cam, unit
    )
    full_scale = None
    if (limits := sidecar.full_scale) is not None:
        limits = limits if isinstance(limits, tuple) else (limits,) * len(headings)
        limits = _one_a_column(file, "full_scale", limits, len(headings))
        full_scale = tuple(limits[i] * f for i, f in zip(chosen.columns, chosen.factors, strict=True))
    rate_hz = float(settle_rate(file, rate_hz, contents.clock))
    has_cam = chosen.cam_column is not None and layout == "stream"
    signal = Signal(rate_hz, chosen.names, chosen.unit, full_scale, has_cam, sidecar.simulated)
    sources = {
        "--sample-rate": options.sample_rate_hz,
        "the sidecar": sidecar.sample_rate_hz,
        "the file's own statement": contents.rate_hz,
        contents.clock.source if contents.clock else "": contents.clock,
    }
    source = " and ".join(name for name, given in sources.items() if given)
    return Part(file, signal, layout, replace(contents, headings=headings), chosen, source)


def check_alike(part: Part, first: Part) -> Part:
    """The part with the first's own signal, whose names may be in another letter case."""
    here, there = part.signal, first.signal
    differences = {
        "channels": [c.casefold() for c in here.channels] != [c.casefold() for c in there.channels],
        f"unit ({here.unit or 'none'} against {there.unit or 'none'})": here.unit != there.unit,
        "cam or sidecar": (here.full_scale, here.has_cam, here.simulated)
        != (there.full_scale, there.has_cam, there.simulated),
    }
    if differing := next((what for what, differs in differences.items() if differs), None):
        raise InputError(
            f"{part.path} differs from {first.path.name} in its {differing}, "
            "so they are not one recording. Move one of them out of the folder."
        )
    return replace(part, signal=there)


def agreed(
    file: Path,
    what: str,
    own: T | None,
    given: T | None,
    same: Callable[[T, T], bool],
    who: str = "its sidecar",
) -> T | None:
    if own is not None and given is not None and not same(own, given):
        raise InputError(f"{file}: the {what} is given as {given}, but {who} says {own}.")
    return own if given is None else given


def _one_a_column(file: Path, key: str, values: tuple[T, ...], columns: int) -> tuple[T, ...]:
    if len(values) != columns:
        raise InputError(f"{file} has {columns} channels, but '{key}' in its sidecar lists {len(values)}.")
    return values
