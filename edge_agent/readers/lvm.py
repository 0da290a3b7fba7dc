"""LabVIEW's .lvm files: a header, then segments of rows, each segment with or without its own header."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal, InvalidOperation
from itertools import groupby
from pathlib import Path

import numpy as np

from edge_agent.errors import InputError
from edge_agent.readers.clock import Clock, measure_clock
from edge_agent.readers.contents import Contents, Layout, Piece
from edge_agent.readers.facts import with_unit
from edge_agent.readers.lvm_segments import Segment, open_lvm, segments_of
from edge_agent.readers.table import Table
from edge_agent.readers.text_numbers import parse_lines
from edge_agent.types import Floats

_STAMP_JITTER_S = 0.02  # a segment's time comes from the PC's clock


@dataclass(frozen=True, slots=True)
class _Columns:
    channels: tuple[int, ...]
    headings: tuple[str, ...]
    delta_x: str
    has_x: bool


def read(path: Path, layout: Layout, wanted: Sequence[str | int]) -> Contents:
    table = open_lvm(path)
    start = next(segments_of(table), None)
    if start is None:
        raise InputError(f"{path} is truncated or empty: it holds no samples.")
    first, line, rows = start
    if table.decimal is None:
        commas = table.separator != "," and "," in "".join(first.tags.get("Delta_X", [rows[:200]]))
        table = replace(table, decimal="," if commas else ".")
    columns = _columns(table, first, rows)
    clock = _stated_clock(columns.delta_x)
    if columns.has_x:
        clock = measure_clock(path, _parse(table, first, columns, line, rows)[:, -1], 1.0) or clock

    def pieces() -> Iterator[Piece]:
        numbered = _pieces(table, columns, clock)
        if layout == "stream":
            yield from (piece for _, piece in numbered)
            return
        for segment, group in groupby(numbered, key=lambda each: each[0]):
            yield Piece(np.concatenate([piece.samples for _, piece in group]), date=_date(segment))

    return Contents(columns.headings, pieces, clock, date=_date(first))


def _columns(table: Table, segment: Segment, rows: str) -> _Columns:
    def tag(name: str, column: int) -> str:
        return "".join(segment.tags.get(name, [])[column : column + 1])

    names = segment.names[:-1] if segment.names[-1] == "Comment" else segment.names
    channels = tuple(i for i, name in enumerate(names) if name != "X_Value" and tag("Samples", i) != "0")
    if not channels:
        raise table.fault(segment.line, "this segment has no channel with samples")
    if (dimension := tag("X_Dimension", channels[0])) not in ("Time", ""):
        raise table.fault(segment.line, f"the X axis is {dimension!r}, so this is no signal over time")
    steps = {tag("Delta_X", i) for i in channels}
    if len(steps) > 1:
        raise table.fault(segment.line, "the channels differ in their rate. Save the force on its own")
    headings = tuple(with_unit(names[i], tag("Y_Unit_Label", i)) for i in channels)
    return _Columns(channels, headings, steps.pop(), not rows.startswith(table.separator))


def _stated_clock(delta_x: str) -> Clock | None:
    """Delta_X has six decimals, so 1,024 Hz is written as 0.000977."""
    try:
        step = Decimal(delta_x.replace(",", "."))
    except InvalidOperation:
        return None
    if not step.is_finite() or not 1e-12 < step < 1:  # LabVIEW writes 1 where it has no timing
        return None
    rounding = 0.0 if (1 / step) % 1 == 0 else 0.5 * 10.0 ** int(step.as_tuple().exponent) / float(step)
    return Clock(float(step), 1.5 * float(step), rounding, 1.0, "the header's Delta_X")


def _parse(table: Table, segment: Segment, columns: _Columns, line: int, rows: str) -> Floats:
    return parse_lines(table, line, rows, [*columns.channels, *[0] * columns.has_x], len(segment.names), [])


def _pieces(table: Table, columns: _Columns, clock: Clock | None) -> Iterator[tuple[Segment, Piece]]:
    """The times run on through the segments, also where the X column starts again in each."""
    step_s = clock.step if clock else 0.0
    previous, began_s, next_s, shift_s = None, 0.0, 0.0, -np.inf
    for segment, line, rows in segments_of(table):
        values = _parse(table, segment, columns, line, rows)
        times = values[:, -1] if columns.has_x else np.arange(len(values)) * step_s
        if segment is not previous:
            if _columns(table, segment, rows) != columns:
                raise table.fault(segment.line, "the channels, units or rate change here. Split the file")
            stamped_s = began_s + (_seconds_between(previous, segment) if previous else 0.0)
            if columns.has_x and times[0] + shift_s > began_s:  # X runs on, and is the better clock
                stamped_s = times[0] + shift_s
            slack_s = _STAMP_JITTER_S + (next_s - began_s) * (clock.uncertainty if clock else 0)
            began_s = next_s = stamped_s if stamped_s > next_s + slack_s else next_s
            previous, shift_s = segment, began_s - times[0]
        times = times + (shift_s if columns.has_x else next_s)
        next_s = times[-1] + step_s
        yield segment, Piece(values[:, : len(columns.channels)], times)


def _seconds_between(earlier: Segment, later: Segment) -> float:
    """By X0 where that advances, else by the time stamps."""
    try:
        x0 = [float(each.tags.get("X0", ["", "0"])[1].replace(",", ".")) for each in (earlier, later)]
        if x0[1] > x0[0]:
            return x0[1] - x0[0]
        dates = [datetime.fromisoformat(_date(each) or "") for each in (earlier, later)]
    except (ValueError, IndexError):
        return 0.0
    return (dates[1] - dates[0]).total_seconds()


def _date(segment: Segment) -> str | None:
    day, time = ("".join(segment.tags.get(name, [])[1:2]) for name in ("Date", "Time"))
    if not re.fullmatch(r"\d{4}/\d\d/\d\d", day) or not time or day.startswith("190"):
        return None
    return f"{day.replace('/', '-')}T{time.replace(',', '.')[:15]}"
