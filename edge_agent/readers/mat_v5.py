"""MATLAB's formats 5 to 7 through scipy, which can only load a file's variables whole."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
from scipy.io import loadmat

from edge_agent.errors import InputError
from edge_agent.readers.arrays import check_packing

_HEADER_BYTES, _TAG_BYTES, _COMPRESSED = 128, 8, 15
_MOST_BYTES = 2**31  # MATLAB's own limit for a variable in these formats


@contextmanager
def open_variables(path: Path) -> Iterator[dict[str, Any]]:
    _check_size(path)
    with path.open("rb") as file:
        loaded = loadmat(file)
    yield {k: v for name, value in loaded.items() if name[:2] != "__" for k, v in _flattened(name, value)}


def _check_size(path: Path) -> None:
    """Each variable starts with a tag that gives its length. A compressed one has another inside."""
    size, position, unpacked_bytes = path.stat().st_size, _HEADER_BYTES, 0
    with path.open("rb") as file:
        order: Literal["little", "big"] = "little" if file.read(_HEADER_BYTES).endswith(b"IM") else "big"
        while position < size:
            file.seek(position)
            tag = file.read(_TAG_BYTES)
            position += _TAG_BYTES + int.from_bytes(tag[4:], order)
            if position <= size and int.from_bytes(tag[:4], order) == _COMPRESSED:
                tag = zlib.decompressobj().decompress(file.read(1024), _TAG_BYTES)
            unpacked_bytes += int.from_bytes(tag[4:], order)
    if position > size:
        raise InputError(f"{path} is truncated: at least its last {position - size:,} bytes are missing.")
    check_packing(path, unpacked_bytes)
    if unpacked_bytes > _MOST_BYTES:
        raise InputError(f"{path} holds over 2 GB, which this format cannot stream. Save it with -v7.3.")


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if type(value) is not np.ndarray:  # sparse, a function or an object
        return
    if value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            yield from _flattened(f"{name}.{field}", value.flat[0][field])
    elif value.dtype.names:
        for field in value.dtype.names:
            yield from _flattened(f"{name}.{field}", value[field])
    elif value.dtype.kind == "O":
        cells = [_plain(cell) for cell in value.ravel("F")]
        if all(cell is not None for cell in cells):
            yield name, cells
    elif (plain := _plain(value)) is not None:
        yield name, plain


def _plain(value: Any) -> Any:
    if type(value) is np.ndarray and value.dtype.kind == "U":
        texts = [text.strip() for text in value.ravel().tolist()]
        return texts if len(texts) > 1 else "".join(texts)
    return value if type(value) is np.ndarray and value.dtype.kind in "biuf" else None
