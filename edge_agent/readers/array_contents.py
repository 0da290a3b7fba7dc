"""The chosen arrays of a binary file as a stream or as strokes."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import chain, repeat
from pathlib import Path
from typing import TypeAlias

import numpy as np

from edge_agent.errors import InputError
from edge_agent.readers.arrays import VALUES_A_PIECE, Array, Values, check_packing, choose
from edge_agent.readers.clock import counts_rows, epoch_date, is_ramp, measure_clock, time_unit_s
from edge_agent.readers.contents import Contents, Layout, Piece
from edge_agent.readers.facts import with_unit
from edge_agent.readers.headings import split_heading
from edge_agent.readers.roles import STROKE, is_counter, is_named, is_time
from edge_agent.types import Floats

Opener: TypeAlias = Callable[[], AbstractContextManager[Sequence[Array]]]
_MOST_COLUMNS = 64
_MOST_VALUES_A_STROKE = 1 << 26


def read_arrays(path: Path, opener: Opener, layout: Layout, wanted: Sequence[str | int]) -> Contents:
    """`opener` is entered again for each pass, so nothing of the file is held in between."""
    with opener() as arrays:
        fitting = [array for array in arrays if _fits(array, layout)]
        if arrays and all(array.is_label for array in fitting) and not all(a.is_label for a in arrays):
            raise InputError(f"{path} {_MISFIT[layout]}")
        chosen = choose(path, fitting if layout == "rows" else arrays, wanted)
        check_packing(path, 2 * sum(math.prod(array.shape) for array in chosen))
        left = [a.name for a in arrays if a not in chosen and not a.is_label]
        notes = (f"Passed over, for their other length, rate or group: {', '.join(left[:8])}.",) * bool(left)
        return (_rows if layout == "rows" else _stream)(path, opener, arrays, chosen, notes)


_MISFIT = {
    "rows": "is one run of samples, not one stroke a row. Use --layout stream.",
    "stream": "holds cells, lists or three axes, not one run of samples. For strokes, use --layout rows.",
}


def _fits(array: Array, layout: Layout) -> bool:
    if layout == "rows":
        return array.ragged or len(array.shape) in (2, 3)
    return not array.ragged and len(array.shape) <= 2


def _stream(
    path: Path, opener: Opener, arrays: Sequence[Array], chosen: list[Array], notes: tuple[str, ...]
) -> Contents:
    if not all(_fits(array, "stream") for array in chosen):
        raise InputError(f"{path} {_MISFIT['stream']}")
    first = chosen[0]
    if (width := sum(math.prod(array.shape[1:]) for array in chosen)) > _MOST_COLUMNS:
        raise InputError(
            f"{path} has {width:,} columns, too many to be channels. If each row is one stroke, "
            "use --layout rows. A continuous recording has one column a channel."
        )
    clocks = [
        a for a in arrays if is_time(a.heading) and (a.shape, a.group) == (first.shape[:1], first.group)
    ]
    places = [arrays.index(array) for array in clocks[:1] + chosen]
    headings = [h for place in places for h in _headings(arrays[place], math.prod(arrays[place].shape[1:]))]
    head = next(_blocks([arrays[place] for place in places]))
    times = [i for i, heading in enumerate(headings) if is_time(heading)]
    columns = [i for i, heading in enumerate(headings) if i not in times and not is_counter(heading)]
    if not times and len(columns) > 1 and not split_heading(headings[0])[1] and is_ramp(head[:, columns[0]]):
        column = columns.pop(0)
        times = [] if counts_rows(head[:, column]) else [column]

    def pieces() -> Iterator[Piece]:
        with opener() as reopened:
            for block in _blocks([reopened[place] for place in places]):
                samples = block if len(columns) == len(headings) else block[:, columns]
                yield Piece(samples, block[:, times[0]] if times else None)

    clock, date = None, first.date or next((each.date for each in clocks), None)
    if times:
        clock = measure_clock(path, head[:, times[0]], time_unit_s(path, headings[times[0]]))
        date = date or epoch_date(head[0, times[0]], clock)
    return Contents(tuple(headings[i] for i in columns), pieces, clock, first.rate_hz, date, notes)


def _blocks(arrays: list[Array]) -> Iterator[Floats]:
    rows = VALUES_A_PIECE // sum(math.prod(array.shape[1:]) for array in arrays)
    for parts in zip(*(array.slices(rows) for array in arrays), strict=True):
        columns = [np.reshape(part, (len(part), -1)) for part in parts]
        yield np.ascontiguousarray(np.concatenate(columns, axis=1, dtype=np.float64))


def _rows(
    path: Path, opener: Opener, arrays: Sequence[Array], chosen: list[Array], notes: tuple[str, ...]
) -> Contents:
    if any(math.prod(array.shape[1:]) > _MOST_VALUES_A_STROKE for array in chosen):
        raise InputError(f"{path} has rows of over {_MOST_VALUES_A_STROKE:,} values. Use --layout stream.")
    first, places = chosen[0], [arrays.index(array) for array in chosen]
    strokes = [next(_strokes(array)) for array in chosen]
    headings = [h for array, one in zip(chosen, strokes, strict=True) for h in _headings(array, one.shape[1])]
    numbered = [i for i, a in enumerate(arrays) if is_named(STROKE, a.heading) and a.shape == first.shape[:1]]
    clock = None
    for array in arrays:
        if is_time(array.heading) and array.shape == (len(strokes[0]),) != first.shape[:1]:
            clock = measure_clock(path, next(_blocks([array]))[:, 0], time_unit_s(path, array.heading))

    def pieces() -> Iterator[Piece]:
        with opener() as reopened:
            numbers = (
                _numbers(reopened[numbered[0]]) if numbered and numbered[0] not in places else repeat(None)
            )
            for row, parts in enumerate(zip(*(_strokes(reopened[i]) for i in places), strict=True), 1):
                if len({len(part) for part in parts}) > 1 or sum(p.shape[1] for p in parts) != len(headings):
                    raise InputError(f"{path}: the channels of stroke {row} differ in length or number.")
                yield Piece(np.concatenate(parts, axis=1, dtype=np.float64), stroke=next(numbers))

    return Contents(tuple(headings), pieces, clock, first.rate_hz, first.date, notes)


def _strokes(array: Array) -> Iterator[Values]:
    """Each as (samples, channels)."""
    rows = 64 if array.ragged else max(1, VALUES_A_PIECE // math.prod(array.shape[1:]))
    for stroke in chain.from_iterable(array.slices(rows)):
        matrix = np.atleast_2d(stroke)
        yield matrix if array.ragged and len(matrix) > matrix.shape[1] else matrix.T


def _numbers(array: Array) -> Iterator[int | None]:
    return (int(number) for block in _blocks([array]) for number in block[:, 0])


def _headings(array: Array, width: int) -> list[str]:
    if len(array.columns) == width:
        return list(array.columns)
    if width == 1:
        return [array.heading]
    unit = split_heading(array.heading)[1]
    return [with_unit(array.name and f"{array.name}_{i}", unit) for i in range(width)]
