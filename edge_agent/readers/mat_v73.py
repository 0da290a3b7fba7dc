"""MATLAB's format 7.3, which is HDF5, read a slice at a time through h5py."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from edge_agent.errors import InputError
from edge_agent.readers.arrays import Values, check_packing

_CACHE_BYTES = 1 << 26  # so that a compressed chunk is unpacked once, not once for each slice
_LONGEST_TEXT = 10_000
_NUMBERS = {"double", "single", "logical", *(f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64))}


@dataclass(frozen=True, slots=True)
class _Matrix:
    """MATLAB stores its axes in reverse order."""

    file: Any
    reference: Any  # an open dataset takes tens of kilobytes, and a cell array has one for each stroke
    shape: tuple[int, ...]
    dataset: Any = None

    def __getitem__(self, index: tuple[slice | int, ...]) -> Values:
        dataset = self.file[self.reference] if self.dataset is None else self.dataset
        return np.asarray(dataset[(..., *index[::-1])]).T


@contextmanager
def open_variables(path: Path) -> Iterator[dict[str, Any]]:
    with h5py.File(path, "r", rdcc_nbytes=_CACHE_BYTES, locking=False) as file:
        datasets: list[tuple[str, Any]] = []
        # This follows no link to another file, and meets each object once.
        for top in file:
            if top[0] != "#" and isinstance(file.get(top, getlink=True), h5py.HardLink):
                datasets.append((top, file[top]))
                if isinstance(file[top], h5py.Group):
                    file[top].visititems(lambda name, each, top=top: datasets.append((f"{top}/{name}", each)))
        values = ((name.replace("/", "."), _value(path, file, each)) for name, each in datasets)
        yield {name: value for name, value in values if value is not None}


def _value(path: Path, file: Any, dataset: Any, in_cell: bool = False) -> Any:
    if not isinstance(dataset, h5py.Dataset) or not dataset.shape or dataset.attrs.get("MATLAB_empty"):
        return None
    if dataset.external or dataset.is_virtual:
        raise InputError(f"{path} keeps {dataset.name} in another file, which MATLAB never does.")
    check_packing(path, max(dataset.nbytes, math.prod(dataset.chunks or ()) * dataset.dtype.itemsize))
    kind = dataset.attrs.get("MATLAB_class", "double")
    kind = kind.decode() if isinstance(kind, bytes) else kind
    if not in_cell and "MATLAB_sparse" in dataset.parent.attrs:
        return None
    if h5py.check_ref_dtype(dataset.dtype) and not in_cell:
        cells = [_value(path, file, file[reference], in_cell=True) for reference in dataset[()].ravel()]
        return cells if all(cell is not None for cell in cells) else None
    if kind == "char" and dataset.size <= _LONGEST_TEXT:
        texts = ["".join(map(chr, row)).strip() for row in np.atleast_2d(dataset[()].T)]
        return texts if len(texts) > 1 else "".join(texts)
    if kind in _NUMBERS and dataset.dtype.kind in "biuf":
        return _Matrix(file, dataset.ref, dataset.shape[::-1], None if in_cell else dataset)
    return None
