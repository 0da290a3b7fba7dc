"""Regular lines of numbers through pyarrow, which is several times as fast as NumPy."""

import numpy as np
import pyarrow as pa
from pyarrow import csv

from edge_agent.types import Floats


def parse_with_arrow(text: str, separator: str, columns: list[int], cells: int) -> Floats:
    """(rows, columns). ValueError for a line of another width, or a cell that is no plain number."""
    wanted = [str(column) for column in columns]
    table = csv.read_csv(
        pa.py_buffer(text.encode()),
        csv.ReadOptions(use_threads=False, column_names=[str(i) for i in range(cells)]),
        csv.ParseOptions(delimiter=separator),
        csv.ConvertOptions(
            column_types=dict.fromkeys(wanted, pa.float64()), null_values=[], include_columns=wanted
        ),
    )
    # `to_numpy` would import pandas.
    return np.column_stack([np.from_dlpack(column.combine_chunks()) for column in table.columns])
