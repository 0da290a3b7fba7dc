"""NumPy's .npy files, mapped a piece at a time so that memory does not grow with the file."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy_format

from edge_agent.errors import InputError
from edge_agent.readers.array_contents import read_arrays
from edge_agent.readers.arrays import Array, Values, sliced, upright
from edge_agent.readers.contents import Contents, Layout

_REFUSED = {"O": "pickled Python objects", "c": "complex numbers", "V": "records with fields"}


def read(path: Path, layout: Layout, wanted: Sequence[str | int]) -> Contents:
    shape = _checked_shape(path)
    turned = not upright(shape, layout)
    shape = shape[::-1] if turned else shape

    def take(rows: slice) -> Values:
        mapped = np.load(path, mmap_mode="r")
        return np.array((mapped.T if turned else mapped)[rows])

    return read_arrays(path, lambda: nullcontext([Array("", shape, sliced(shape[0], take))]), layout, ())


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
