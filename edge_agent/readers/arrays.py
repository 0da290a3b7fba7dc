"""The arrays of a binary file, and which of them belong together as one recording."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from edge_agent.errors import InputError
from edge_agent.readers.headings import fold, split_heading
from edge_agent.readers.roles import is_counter, is_time, likeliest_forces
from edge_agent.types import MAX_CHANNELS

Values: TypeAlias = NDArray[Any]
VALUES_A_PIECE = 1 << 17
_ALWAYS_UNPACKED_BYTES = 1 << 28
_MOST_PACKING = 200  # the noise of any sensor keeps a recording far below this


@dataclass(frozen=True, slots=True)
class Array:
    heading: str
    shape: tuple[int, ...]  # (strokes,) if ragged
    slices: Callable[[int], Iterator[Sequence[Values] | Values]]  # so many along the first axis at a time
    ragged: bool = False  # a list of strokes, each with its own shape
    rate_hz: float | None = None
    date: str | None = None
    columns: tuple[str, ...] = ()  # a matrix's own headings
    group: str = ""  # arrays of different groups are never one recording

    @property
    def name(self) -> str:
        return split_heading(self.heading)[0]

    @property
    def is_label(self) -> bool:
        return len(self.shape) == 1 and (is_time(self.heading) or is_counter(self.heading))


def sliced(length: int, take: Callable[[slice], Values]) -> Callable[[int], Iterator[Values]]:
    return lambda rows: (take(slice(start, start + rows)) for start in range(0, length, rows))


def rechunked(chunks: Iterable[Values], rows: int) -> Iterator[Values]:
    """The same values, `rows` at a time."""
    waiting: list[Values] = []
    count = 0
    for chunk in chunks:
        waiting.append(chunk)
        count += len(chunk)
        if count >= rows:
            joined = np.concatenate(waiting) if len(waiting) > 1 else chunk
            whole, count = count - count % rows, count % rows
            yield from (joined[start : start + rows] for start in range(0, whole, rows))
            waiting = [joined[whole:].copy()] if count else []
    if count:
        yield np.concatenate(waiting)


def check_packing(path: Path, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(_ALWAYS_UNPACKED_BYTES, _MOST_PACKING * path.stat().st_size):
        raise InputError(
            f"{path} unpacks to {unpacked_bytes / 1e6:,.0f} MB, over {_MOST_PACKING} times its size. "
            "No measured signal packs so well."
        )


def choose(path: Path, arrays: Sequence[Array], wanted: Sequence[str | int]) -> list[Array]:
    """The arrays that have the length and rate of those wanted, or else of those that may be forces."""
    signals = [array for array in arrays if not array.is_label and 0 not in array.shape]
    if not signals:
        raise InputError(f"{path} holds no array of samples.")
    names = {fold(str(name)) for name in wanted}
    leading = [a for a in signals if {fold(a.name), *map(fold, a.columns)} & names] or [
        a for a in signals if any(name.rpartition("_")[0] == fold(a.name) for name in names)
    ]
    if not leading:
        largest = max(math.prod(array.shape) for array in signals)
        large = {
            i: a.heading for i, a in enumerate(signals) if a.ragged or math.prod(a.shape) > largest / 1000
        }
        leading = [signals[i] for i in likeliest_forces(large)]
    if len({_kind(array) for array in leading}) > 1:
        listed = ", ".join(f"{a.name} ({' x '.join(map(str, a.shape))})" for a in leading[:8])
        raise InputError(
            f"{path} holds arrays of different lengths, rates or groups: {listed}"
            f"{' and more' * (len(leading) > 8)}. Choose with --channel."
        )
    return [array for array in signals if _kind(array) == _kind(leading[0])]


def _kind(array: Array) -> tuple[object, ...]:
    return array.group, array.rate_hz, array.ragged, array.shape[0]


def upright(shape: tuple[int, ...], layout: str) -> bool:
    """Whether a stream's matrix is samples x channels. A few very long rows are channels x samples."""
    return not (
        layout == "stream" and len(shape) == 2 and shape[0] <= MAX_CHANNELS and shape[1] > 32 * shape[0]
    )
