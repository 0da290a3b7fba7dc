"""MATLAB files: their variables as arrays, each with the rate, unit and names that stand beside it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from edge_agent.errors import InputError
from edge_agent.readers.array_contents import read_arrays
from edge_agent.readers.arrays import Array, Values, sliced, upright
from edge_agent.readers.contents import Contents, Layout
from edge_agent.readers.facts import stated_date, stated_rate_hz, stated_unit, with_unit
from edge_agent.readers.libraries import library_errors
from edge_agent.readers.roles import is_counter, is_time

# By their dotted names: a text, a list of texts, a list of arrays, or one array. An array has `shape` and
# can be indexed, and need not be in memory.
Variables: TypeAlias = dict[str, Any]

_HEADER_BYTES = 128
_NAMES = ("channels", "channel_names", "channelnames", "names", "labels", "columns")
_NOT_READ = "Tables, timetables and other objects are not read: save their columns as plain arrays."


def read(path: Path, layout: Layout, wanted: Sequence[str | int]) -> Contents:
    return read_arrays(path, partial(_open, path, layout), layout, wanted)


@contextmanager
def _open(path: Path, layout: Layout) -> Iterator[list[Array]]:
    with library_errors(path, "MATLAB"):
        with path.open("rb") as file:
            version = file.read(_HEADER_BYTES)[124:]
        if version in (b"\0\x01IM", b"\x01\0MI"):
            from edge_agent.readers.mat_v5 import open_variables
        elif version in (b"\0\x02IM", b"\x02\0MI"):
            from edge_agent.readers.mat_v73 import open_variables
        else:
            raise InputError(f"{path} is truncated, or no MATLAB file of version 5 to 7.3.")
        with open_variables(path) as variables:
            arrays = _arrays(variables, layout)
            if not arrays:
                raise InputError(f"{path} holds no array of real numbers. {_NOT_READ}")
            yield arrays


def _arrays(variables: Variables, layout: Layout) -> list[Array]:
    facts: dict[str, object] = {}
    arrays: dict[str, Array] = {}
    for name, value in variables.items():
        if isinstance(value, str) or (isinstance(value, list) and all(isinstance(v, str) for v in value)):
            facts[name] = value
        elif isinstance(value, list):
            if all(len(getattr(each, "shape", ())) == 2 for each in value) and math.prod(value[0].shape) > 1:
                arrays[name] = Array(name, (len(value),), partial(_cells, value), ragged=True)
        elif math.prod(value.shape) == 1:
            facts[name] = float(value[(0,) * len(value.shape)])
        elif math.prod(value.shape):
            arrays[name] = _matrix(name, value, layout)
    leaves = Counter(name.rpartition(".")[2] for name in arrays)
    return [_described(array, facts, leaves) for array in arrays.values()]


def _cells(cells: list[Any], _: int) -> Iterator[list[Values]]:
    return ([cell[:, :]] for cell in cells)


def _matrix(name: str, value: Any, layout: Layout) -> Array:
    """MATLAB has no vectors, only matrices with one row or column."""
    shape = value.shape
    if len(shape) == 2 and (shape[0] == 1 or not upright(shape, layout)):
        turned = (shape[1],) if shape[0] == 1 else shape[::-1]
        return Array(name, turned, sliced(shape[1], lambda rows: value[:, rows].T))
    return Array(name, shape[:1] if shape[1:] == (1,) else shape, sliced(shape[0], lambda rows: value[rows,]))


def _described(array: Array, facts: dict[str, object], leaves: Counter[str]) -> Array:
    """A fact holds for the struct that it is in and for those within it."""
    leaf = array.heading.rpartition(".")[2]
    near = {
        name.rpartition(".")[2].casefold(): facts[name]
        for name in sorted(facts, key=lambda name: name.count("."))
        if array.heading.startswith(name[: name.rfind(".") + 1])
    }
    own_unit = near.get(f"{leaf.casefold()}_unit")
    unit = None if is_time(leaf) or is_counter(leaf) else stated_unit(near)
    unit = own_unit if isinstance(own_unit, str) else unit
    names = next((near[key] for key in _NAMES if key in near), None)
    units = near.get("units")
    units = units if isinstance(units, list) else []
    names = names if isinstance(names, list) else [""] * len(units)
    units = units if len(units) == len(names) else [None if is_time(name) else unit for name in names]
    return replace(
        array,
        heading=with_unit(leaf if leaves[leaf] == 1 or is_time(leaf) else array.heading, unit),
        rate_hz=stated_rate_hz(near),
        date=stated_date(near),
        columns=tuple(map(with_unit, names, units)) if len(array.shape) > 1 else (),
    )
