"""Parquet files, read a batch at a time through pyarrow."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from edge_agent.errors import InputError
from edge_agent.readers.array_contents import read_arrays
from edge_agent.readers.arrays import Array, Values, check_packing, rechunked
from edge_agent.readers.contents import FEWEST_SAMPLES_A_STROKE, Contents, Layout
from edge_agent.readers.facts import stated_date, stated_rate_hz, stated_unit, with_unit
from edge_agent.readers.headings import SECONDS, split_heading
from edge_agent.readers.libraries import library_errors
from edge_agent.readers.roles import is_counter, is_time

_BUFFER_BYTES = 1 << 20  # without a buffer, pyarrow reads a row group's column whole


def read(path: Path, layout: Layout, wanted: Sequence[str | int]) -> Contents:
    return read_arrays(path, partial(_open, path, layout), layout, wanted)


@contextmanager
def _open(path: Path, layout: Layout) -> Iterator[list[Array]]:
    with (
        library_errors(path, "Parquet"),
        path.open("rb") as raw,
        ParquetFile(
            raw, buffer_size=_BUFFER_BYTES, pre_buffer=False, page_checksum_verification=True
        ) as file,
    ):
        _check_size(path, file.metadata)
        facts = _facts(file.schema_arrow)
        rate_hz, date, unit = stated_rate_hz(facts), stated_date(facts), stated_unit(facts)
        rows, arrays, fields = file.metadata.num_rows, [], list(file.schema_arrow)
        wide = [
            f.name for f in fields if _is_number(f.type) and not is_time(f.name) and not is_counter(f.name)
        ]
        if layout == "rows" and len(wide) >= FEWEST_SAMPLES_A_STROKE:
            units = {split_heading(name)[1] or unit for name in wide}
            heading = with_unit("", units.pop() if len(units) == 1 else None)
            arrays.append(
                Array(heading, (rows, len(wide)), partial(_matrix, file, wide), False, rate_hz, date)
            )
            samples = set(wide)
            fields = [field for field in fields if field.name not in samples]
        for field in fields if rows else ():
            listed = hasattr(field.type, "value_field") and _is_number(field.type.value_type)
            if pa.types.is_timestamp(field.type) or pa.types.is_duration(field.type):
                arrays.append(_times(file, field))
            elif listed or _is_number(field.type):
                label = is_time(field.name) or is_counter(field.name)
                heading = with_unit(field.name, stated_unit(_facts(field)) or (None if label else unit))
                slices = partial(_lists if listed else _numbers, file, field.name)
                arrays.append(Array(heading, (rows,), slices, listed, rate_hz, date))
        yield arrays


def _check_size(path: Path, metadata: Any) -> None:
    groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
    if sum(group.num_rows for group in groups) != metadata.num_rows:
        raise InputError(
            f"{path} is damaged: its row groups do not add up to its {metadata.num_rows:,} rows."
        )
    values = sum(group.column(i).num_values for group in groups for i in range(group.num_columns))
    check_packing(path, max(2 * values, sum(group.total_byte_size for group in groups)))


def _facts(described: Any) -> dict[str, object]:
    """A schema's or a field's metadata, with the `attrs` of a pandas frame."""
    facts = {
        k.decode(errors="replace"): v.decode(errors="replace") for k, v in (described.metadata or {}).items()
    }
    return {**json.loads(facts.get("PANDAS_ATTRS", "{}")), **facts}


def _is_number(kind: Any) -> bool:
    types = pa.types
    return bool(
        types.is_floating(kind) or types.is_integer(kind) or types.is_boolean(kind) or types.is_decimal(kind)
    )


def _batches(file: Any, names: list[str], rows: int) -> Iterator[Any]:
    """One row group at a time, as pyarrow keeps what it has read until its iterator ends."""
    for group in range(file.num_row_groups):
        yield from file.iter_batches(rows, [group], names, use_threads=False)


def _floats(column: Any) -> Values:
    values: Values = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return values


def _numbers(file: Any, name: str, rows: int) -> Iterator[Values]:
    return rechunked((_floats(batch[0]) for batch in _batches(file, [name], rows)), rows)


def _matrix(file: Any, names: list[str], rows: int) -> Iterator[Values]:
    for batch in _batches(file, names, max(rows, 256)):
        yield np.column_stack([_floats(column) for column in batch.columns])


def _lists(file: Any, name: str, rows: int) -> Iterator[list[Values]]:
    for batch in _batches(file, [name], rows):
        yield [_floats(row.values) if row.is_valid else np.empty(0) for row in batch[0]]


def _times(file: Any, field: Any) -> Array:
    """Seconds since the first row: a float has too few digits for nanoseconds since 1970."""
    first = next(_batches(file, [field.name], 1))[0]
    origin = first.cast(pa.int64())[0].as_py() or 0

    def seconds(rows: int) -> Iterator[Values]:
        for batch in _batches(file, [field.name], rows):
            ticks = batch[0].cast(pa.int64()).fill_null(origin).to_numpy() - origin
            missing = batch[0].is_null().to_numpy(zero_copy_only=False)
            yield np.where(missing, np.nan, ticks * SECONDS[field.type.unit])

    date = None
    if pa.types.is_timestamp(field.type) and first[0].is_valid:
        date = f"{np.datetime64(origin, field.type.unit).astype('M8[us]')}{'Z' if field.type.tz else ''}"
    return Array(
        "time [s]", (file.metadata.num_rows,), lambda rows: rechunked(seconds(rows), rows), date=date
    )
