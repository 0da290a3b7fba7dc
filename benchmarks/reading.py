"""Reading users' files: speed against the usual readers, and memory on recordings of any size.

All strokes are simulated. `fit` writes 5 GB into the temporary folder, and removes them.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.table import Row, main
from edge_agent.readers import open_recording
from edge_agent.readers.sidecar import Sidecar, write_sidecar
from edge_agent.simulator import Life, PressSettings
from edge_agent.types import Floats

RATE_HZ = 10_000
FIT_BYTES, FIT_LIMIT_BYTES = 5 * 10**9, 2 * 10**9
_READ_ALL = (
    "import sys, edge_agent.readers as r; all(r.open_recording(sys.argv[1], sample_rate_hz=1e4).events())"
)
_LVM_HEADER = (
    "LabVIEW Measurement\t\nSeparator\tTab\nDecimal_Separator\t.\nX_Columns\tOne\n***End_of_Header***\t\n\t\n"
    "Channels\t2\t\t\nSamples\t1\t1\t\nY_Unit_Label\tkN\tkN\t\nDelta_X\t0.000100\t0.000100\t\n"
    "***End_of_Header***\t\t\t\nX_Value\tF1\tF2\tComment\n"
)


def _life(strokes: int, stations: int = 2) -> Life:
    settings = PressSettings(
        process="shear",
        sample_rate_hz=RATE_HZ,
        life_strokes=max(300, strokes),
        run_strokes=strokes,
        stations=stations,
    )
    return Life(settings, 0)


def _samples(count: int) -> Floats:
    """(count, 2)"""
    life = _life(int(count / _life(1).settings.cycle_samples * 1.2) + 1)
    return np.concatenate([block.samples for block in life.blocks()])[:count].astype(np.float64)


def _write(path: Path, samples: Floats, repeats: int = 1) -> Path:
    """The samples again and again, in the format of the path's suffix."""
    if path.suffix == ".npy":
        np.save(path, np.tile(samples, (repeats, 1)))
    elif path.suffix == ".parquet":
        import pyarrow as pa
        from pyarrow import parquet

        table = pa.concat_tables([pa.table({"F1": samples[:, 0], "F2": samples[:, 1]})] * repeats)
        parquet.write_table(table, path, row_group_size=len(table), use_dictionary=False)  # the hard case
    elif path.suffix == ".tdms":
        from nptdms import ChannelObject, TdmsWriter

        with TdmsWriter(path) as writer:
            seconds = np.array_split(samples, len(samples) // RATE_HZ) * repeats
            for segment in [np.concatenate(seconds)] if path.stem == "defragmented" else seconds:
                writer.write_segment([ChannelObject("Press", f"F{i + 1}", segment[:, i]) for i in range(2)])
    elif path.name == "v5.mat":
        from scipy.io import savemat

        savemat(path, {"force": np.tile(samples, (repeats, 1))}, do_compression=True)
    elif path.suffix == ".mat":
        import h5py

        with h5py.File(path, "w", userblock_size=512) as file:
            force = file.create_dataset("force", data=np.tile(samples.T, repeats), chunks=(2, 4096))
            force.attrs["MATLAB_class"] = np.bytes_("double")
        with path.open("r+b") as file:
            file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\x02IM")
    else:
        _write_text(path, samples, repeats)
    return path


def _write_text(path: Path, samples: Floats, repeats: int) -> None:
    mark = {"de.csv": ";", "a.lvm": "\t"}.get(path.name, ",")
    rows = "".join(
        f"{i / RATE_HZ:.6f}{mark}{a:.6f}{mark}{b:.6f}\n" for i, (a, b) in enumerate(samples.tolist())
    )
    with path.open("w") as file:
        file.write(_LVM_HEADER if path.suffix == ".lvm" else mark.join(["time [s]", "F1 [kN]", "F2 [kN]\n"]))
        file.writelines([rows.replace(".", ",") if mark == ";" else rows] * repeats)


def _best_s(job: Callable[[], object]) -> float:
    """CPU time."""
    times_s = []
    for _ in range(3):
        start_s = time.process_time()
        job()
        times_s.append(time.process_time() - start_s)
    return min(times_s)


def _read(path: Path) -> None:
    all(open_recording(path, sample_rate_hz=RATE_HZ).events())


def speed() -> Iterator[Row]:
    import lvm_read
    import mat73
    import pandas as pd
    from nptdms import TdmsFile
    from scipy.io import loadmat

    usual: dict[str, tuple[str, str, Callable[[Path], object]]] = {
        "a.csv": ("CSV", "pandas", pd.read_csv),
        "de.csv": ("CSV with decimal commas", "pandas", partial(pd.read_csv, sep=";", decimal=",")),
        "a.lvm": (
            ".lvm",
            "lvm_read",
            lambda p: lvm_read.read(str(p), read_from_pickle=False, dump_file=False),
        ),
        "a.parquet": ("Parquet", "pandas", pd.read_parquet),
        "a.tdms": ("TDMS", "npTDMS", TdmsFile.read),
        "v5.mat": ("MATLAB v5", "scipy", loadmat),
        "v73.mat": ("MATLAB v7.3", "mat73", mat73.loadmat),
    }
    samples = _samples(1_000_000)
    with tempfile.TemporaryDirectory() as name:
        jobs = [
            (f"Read a million samples x 2, {what}", _write(Path(name, file), samples), library, reader)
            for file, (what, library, reader) in usual.items()
        ]
        (folder := Path(name, "strokes")).mkdir()
        for number, stroke in enumerate(_life(500).strokes(), 1):
            np.savetxt(
                folder / f"{number}.csv", stroke.samples.T, "%.6f", ",", header="Force,AE", comments=""
            )
        jobs.append(
            ("Read 500 CSV files of one stroke", folder, "pandas", lambda p: [*map(pd.read_csv, p.iterdir())])
        )
        for what, path, library, reader in jobs:
            ours_s, usual_s = _best_s(partial(_read, path)), _best_s(partial(reader, path))
            yield Row(
                what, f"{ours_s * 1000:,.0f} ms", f"{usual_s * 1000:,.0f} ms ({library})", usual_s / ours_s
            )


def _peak_bytes(*arguments: object) -> int:
    """The most resident memory of a Python process, mapped pages included.

    It is started by a small process, as a child inherits the peak of the one that forked it.
    """
    launch = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", launch, sys.executable, *map(str, arguments)]
    return 1024 * int(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def memory() -> Iterator[Row]:
    samples = _samples(1_000_000)
    for file in ("a.npy", "a.csv", "a.lvm", "a.parquet", "a.tdms", "defragmented.tdms", "v73.mat"):
        measured = []
        for repeats in (5, 25) if file.endswith(("npy", "parquet", "tdms", "mat")) else (2, 10):
            with tempfile.TemporaryDirectory() as name:
                path = _write(Path(name, file), samples, repeats)
                peak_mb, size_mb = _peak_bytes("-c", _READ_ALL, path) / 1e6, path.stat().st_size / 1e6
                measured.append(f"{peak_mb:.0f} MB for {size_mb:.0f} MB")
        yield Row(f"Peak memory while reading {file}", ", ".join(measured))


def _write_life(path: Path, life: Life) -> None:
    with path.open("wb") as file:
        shape = (life.stream_samples, len(life.signal.channels))
        np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})
        file.writelines(block.samples.astype("<f8").tobytes() for block in life.blocks())
    write_sidecar(path, Sidecar(format_version=1, sample_rate_hz=RATE_HZ, unit="kN", simulated=True))


def fit() -> Iterator[Row]:
    """One life, in one continuous file of float64."""
    life = _life(int(FIT_BYTES / 8 / _life(1).settings.cycle_samples), stations=1)
    with tempfile.TemporaryDirectory() as name:
        (data := Path(name, "data")).mkdir()
        _write_life(data / "life.npy", life)
        at = np.linspace(1, len(life), 6).astype(int)
        rows = "".join(f"life,{stroke},{life.truth.radius_um[stroke - 1, 0]:.1f}\n" for stroke in at)
        (data / "inspections.csv").write_text("run,stroke,wear_um\n" + rows)
        start_s, size = time.monotonic(), (data / "life.npy").stat().st_size
        peak = _peak_bytes(
            "-c", "from trainer.cli import main; main()", "fit", data, "--out", Path(name, "run")
        )
        yield Row(
            f"Peak memory of `trainer fit` on {size / 1e9:.1f} GB ({len(life):,} strokes)",
            f"{peak / 1e9:.2f} GB, in {time.monotonic() - start_s:.0f} s",
        )
    if peak > FIT_LIMIT_BYTES:
        sys.exit(f"That is over the limit of {FIT_LIMIT_BYTES / 1e9:g} GB.")


if __name__ == "__main__":
    main({"speed": speed, "memory": memory, "fit": fit}, __doc__)
