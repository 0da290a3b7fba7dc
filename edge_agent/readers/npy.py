"""NumPy's .npy files, mapped a piece at a time so that memory does not grow with the file."""

import math
from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy_format

from edge_agent.errors import InputError
from edge_agent.readers.clock import counts_rows, is_ramp, measure_clock
from edge_agent.readers.contents import Contents, Layout, Piece
from edge_agent.types import Floats

_VALUES_A_PIECE = 1 << 17
_REFUSED = {"O": "pickled Python objects", "c": "complex numbers", "V": "records with fields"}


def read(path: Path, layout: Layout) -> Contents:
    shape = _checked_shape(path)
    if layout == "rows":
        if len(shape) == 1:
            raise InputError(f"{path} is one run of samples, not one stroke a row. Use --layout stream.")
        return Contents(("",) * (shape[1] if len(shape) == 3 else 1), lambda: _strokes(path, shape))
    if len(shape) == 3:
        raise InputError(f"{path} has three axes, as strokes x channels x samples has. Use --layout rows.")
    head = next(_slices(path, shape))
    if head.ndim == 1 or head.shape[1] == 1 or not is_ramp(head[:, 0]):
        return Contents(
            ("",) * math.prod(shape[1:]),
            lambda: (Piece(part.reshape(len(part), -1)) for part in _slices(path, shape)),
        )
    return Contents(
        ("",) * (shape[1] - 1),
        lambda: (Piece(part[:, 1:], part[:, 0]) for part in _slices(path, shape)),
        None if counts_rows(head[:, 0]) else measure_clock(path, head[:, 0], None),
    )


def _checked_shape(path: Path) -> tuple[int, ...]:
    with path.open("rb") as file:
        try:
            old = npy_format.read_magic(file) == (1, 0)
            header = npy_format.read_array_header_1_0 if old else npy_format.read_array_header_2_0
            shape, _, dtype = header(file)
        except (ValueError, TokenError) as error:
            raise InputError(f"{path} is not a .npy file, or is truncated within its header.") from error
        missing_bytes = file.tell() + math.prod(shape) * dtype.itemsize - path.stat().st_size
    if dtype.kind not in "biuf":
        held = _REFUSED.get(dtype.kind, f"values of type {dtype}")
        raise InputError(f"{path} holds {held}. Save the samples as one array of real numbers.")
    if not shape or min(shape) <= 0:
        raise InputError(f"{path} is empty: its array has the shape {shape}.")
    if len(shape) > 3:
        raise InputError(f"{path} has {len(shape)} axes. A recording has three at most.")
    if missing_bytes > 0:
        raise InputError(f"{path} is truncated: its last {missing_bytes:,} bytes are missing.")
    return shape


def _slices(path: Path, shape: tuple[int, ...]) -> Iterator[Floats]:
    rows = max(1, _VALUES_A_PIECE // math.prod(shape[1:]))
    for start in range(0, shape[0], rows):
        yield np.array(np.load(path, mmap_mode="r")[start : start + rows], dtype=np.float64, order="C")


def _strokes(path: Path, shape: tuple[int, ...]) -> Iterator[Piece]:
    for part in _slices(path, shape):
        for stroke in part.reshape(len(part), -1, shape[-1]):
            yield Piece(stroke.T)
