"""Opening a file or a folder of files as one recording."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, get_args

from edge_agent.errors import InputError
from edge_agent.readers.clock import agree, settle_rate
from edge_agent.readers.contents import Layout
from edge_agent.readers.events import Part, stream_events, stroke_events
from edge_agent.readers.formats import files_in, read_contents
from edge_agent.readers.headings import conversion, split_heading
from edge_agent.readers.selection import select
from edge_agent.readers.sidecar import FORMAT_VERSION, Sidecar, read_sidecar
from edge_agent.types import Block, Gap, Signal, Stroke

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Recording:
    path: Path
    signal: Signal
    layout: Layout
    _parts: Callable[[], Iterator[Part]]
    _stroke_numbers: tuple[int, ...] | None

    def events(self, start_time_s: float = 0.0) -> Iterator[Block | Gap | Stroke]:
        """Blocks and gaps of a stream, or strokes of rows. Each call reads from the start."""
        with _named_os_errors(self.path):
            if self.layout == "stream":
                yield from stream_events(self._parts(), start_time_s)
            else:
                yield from stroke_events(self.path, self._parts(), self._stroke_numbers, start_time_s)


def open_recording(
    path: Path | str,
    *,
    sample_rate_hz: float | None = None,
    layout: str | None = None,
    channels: Sequence[str | int] = (),
    cam: str | int | None = None,
    unit: str | None = None,
) -> Recording:
    """Read what the recording says of itself, and check it against the options. No samples are kept."""
    path = Path(path)
    if sample_rate_hz is not None and not 0 < sample_rate_hz < math.inf:
        raise InputError(f"The sample rate must be a positive number, not {sample_rate_hz}.")
    if layout not in (None, *get_args(Layout)):
        raise InputError(f"The layout must be 'stream' or 'rows', not {layout!r}.")

    def open_part(file: Path, rate_hz: float | None) -> Part:
        sidecar = shared or read_sidecar(file) or Sidecar(format_version=FORMAT_VERSION)
        if sidecar.strokes is not None and not shared:
            raise InputError(f"{file}: list the stroke numbers of a folder in one sidecar beside the folder.")
        return _open_part(file, sidecar, rate_hz, layout, channels, cam, unit)

    def parts() -> Iterator[Part]:
        yield first
        for file in files[1:]:
            part = open_part(file, first.signal.sample_rate_hz)
            if (part.signal, part.layout) != (first.signal, first.layout):
                raise InputError(
                    f"{file} differs from {files[0].name} in its channels, unit or sidecar, "
                    "so they are not one recording. Move one of them out of the folder."
                )
            yield part

    with _named_os_errors(path):
        path.stat()
        files = files_in(path) if path.is_dir() else [path]
        if not files:
            raise InputError(f"The folder {path} holds no recording.")
        shared = read_sidecar(path)
        first = open_part(files[0], sample_rate_hz)
    return Recording(path, first.signal, first.layout, parts, shared.strokes if shared else None)


def _open_part(
    file: Path,
    sidecar: Sidecar,
    rate_hz: float | None,
    layout: str | None,
    channels: Sequence[str | int],
    cam: str | int | None,
    unit: str | None,
) -> Part:
    rate_hz = _agreed(file, "sample rate", sidecar.sample_rate_hz, rate_hz, agree)
    unit = _agreed(file, "unit", sidecar.unit, unit, lambda a, b: conversion(a) == conversion(b))
    settled: Layout = (
        "rows" if _agreed(file, "layout", sidecar.layout, layout, str.__eq__) == "rows" else "stream"
    )
    if sidecar.strokes is not None and settled == "stream":
        raise InputError(f"{file}: its sidecar lists stroke numbers, which needs the layout 'rows'.")
    if file.stat().st_size == 0:
        raise InputError(f"{file} is empty.")
    contents = read_contents(file, settled)
    headings = contents.headings
    if sidecar.channels is not None:
        names = _one_a_column(file, "channels", sidecar.channels, len(headings))
        units = (split_heading(heading)[1] for heading in headings)
        headings = tuple(f"{name} [{u}]" if u else name for name, u in zip(names, units, strict=True))
    chosen = select(file, headings, channels, sidecar.cam if cam is None else cam, unit)
    full_scale = None
    if (limits := sidecar.full_scale) is not None:
        limits = limits if isinstance(limits, tuple) else (limits,) * len(headings)
        limits = _one_a_column(file, "full_scale", limits, len(headings))
        full_scale = tuple(limits[i] * f for i, f in zip(chosen.columns, chosen.factors, strict=True))
    rate_hz = float(settle_rate(file, rate_hz, contents.clock))
    has_cam = chosen.cam_column is not None and settled == "stream"
    signal = Signal(rate_hz, chosen.names, chosen.unit, full_scale, has_cam, sidecar.simulated)
    return Part(file, signal, settled, contents, chosen)


def _agreed(file: Path, what: str, own: T | None, given: T | None, same: Callable[[T, T], bool]) -> T | None:
    if own is not None and given is not None and not same(own, given):
        raise InputError(f"{file}: the {what} is given as {given}, but its sidecar says {own}.")
    return own if given is None else given


def _one_a_column(file: Path, key: str, values: tuple[T, ...], columns: int) -> tuple[T, ...]:
    if len(values) != columns:
        raise InputError(f"{file} has {columns} channels, but '{key}' in its sidecar lists {len(values)}.")
    return values


@contextmanager
def _named_os_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read: {error.strerror}.") from error
