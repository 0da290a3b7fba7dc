"""Writes recordings as DAQ software and MATLAB do."""

import h5py
import numpy as np
import pyarrow as pa
import scipy.io
from nptdms import ChannelObject, TdmsWriter
from pyarrow import parquet

from edge_agent.types import Block


def samples_of(recording):
    return np.concatenate([event.samples for event in recording.events() if isinstance(event, Block)])


def lvm_header(mark="\t"):
    separator = "Tab" if mark == "\t" else "Comma"
    return f"LabVIEW Measurement{mark}\nSeparator{mark}{separator}\n***End_of_Header***{mark}\n"


def lvm_segment(
    columns, rate_hz, unit, *, time="06:00:00", x0=0.0, x=True, mark="\t", decimal=".", stated=None
):
    samples = np.column_stack(list(columns.values()))
    tags = {
        "Samples": str(stated or len(samples)),
        "Date": "2026/03/04",
        "Time": time,
        "Y_Unit_Label": unit,
        "X_Dimension": "Time",
        "X0": f"{x0:.16E}".replace(".", decimal),
        "Delta_X": f"{1 / rate_hz:.6f}".replace(".", decimal),
    }
    lines = [["", ""], ["Channels", str(len(columns)), *[""] * len(columns)]]
    lines += [[tag, *[value] * len(columns), ""] for tag, value in tags.items()]
    lines += [["***End_of_Header***"], ["X_Value", *columns, "Comment"]]
    for i, row in enumerate(samples.tolist()):
        cells = [f"{x0 + i / rate_hz:.6f}" * x, *(f"{value:.6f}" for value in row)]
        lines.append([cell.replace(".", decimal) for cell in cells])
    return "".join(mark.join(cells) + "\n" for cells in lines)


def save_lvm(path, columns, rate_hz, unit):
    path.write_text(lvm_header() + lvm_segment(columns, rate_hz, unit))


def save_csv(path, columns, rate_hz, unit):
    title = f"Sample rate: {rate_hz} Hz\nUnit: {unit}\n" + ",".join(columns)
    np.savetxt(path, np.column_stack(list(columns.values())), "%.6f", ",", header=title, comments="")


def save_tdms(path, columns, rate_hz, unit, samples_a_segment=1000, group="Press", mode="w"):
    properties = {"wf_increment": 1 / rate_hz, "unit_string": unit}
    with TdmsWriter(path, mode) as writer:
        for start in range(0, len(next(iter(columns.values()))), samples_a_segment):
            rows = slice(start, start + samples_a_segment)
            writer.write_segment([ChannelObject(group, k, v[rows], properties) for k, v in columns.items()])


def save_parquet(path, columns, rate_hz, unit):
    facts = {"sample_rate_hz": str(rate_hz), "unit": unit}
    parquet.write_table(pa.table(columns, metadata=facts), path, row_group_size=1700)


def save_v5(path, columns, rate_hz, unit):
    scipy.io.savemat(path, {"data": columns | {"Fs": rate_hz}, "unit": unit}, do_compression=True)


def save_v73(path, columns, rate_hz, unit):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in (columns | {"fs": float(rate_hz), "unit": unit}).items():
            _store(file, name, value)
    mark_as_v73(path)


def mark_as_v73(path):
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\x02IM")


def _store(file, name, value):
    if isinstance(value, list):
        kind = "cell"
        array = [[_store(file, f"#refs#/{name}{i}", cell).ref for i, cell in enumerate(value)]]
        dataset = file.create_dataset(name, data=array, dtype=h5py.ref_dtype)
    else:
        kind = "char" if isinstance(value, str) else "double"
        array = np.array([*map(ord, value)], "u2") if kind == "char" else value
        dataset = file.create_dataset(name, data=np.atleast_2d(array).T, compression="gzip")
    dataset.attrs["MATLAB_class"] = np.bytes_(kind)
    return dataset


SAVERS = {
    "a.csv": save_csv,
    "a.lvm": save_lvm,
    "a.tdms": save_tdms,
    "a.parquet": save_parquet,
    "v5.mat": save_v5,
    "v73.mat": save_v73,
}
