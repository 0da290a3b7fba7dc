import json
import struct
import sys
import zlib
from contextlib import suppress

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from edge_agent.errors import InputError
from edge_agent.readers import open_recording
from edge_agent.readers.arrays import rechunked
from edge_agent.types import Gap, Signal
from tests.readers import saving
from tests.readers.saving import SAVERS, lvm_header, lvm_segment, samples_of

VALUES = np.random.default_rng(0).normal(0, 900, (2500, 3)).round(3)
COLUMNS = {"Force": VALUES[:, 0], "AE": VALUES[:, 1], "stripper": VALUES[:, 2]}
FORCE = {"Force": VALUES[:100, 0]}


@pytest.mark.parametrize("name", SAVERS)
def test_rate_unit_and_force_channels_come_from_the_file(tmp_path, name, caplog, monkeypatch):
    monkeypatch.setattr("edge_agent.readers.array_contents.VALUES_A_PIECE", 2100)
    SAVERS[name](tmp_path / name, COLUMNS, 2000, "N")
    recording = open_recording(tmp_path / name)
    assert recording.signal == Signal(2000, ("Force", "stripper"), "kN")
    np.testing.assert_allclose(samples_of(recording), VALUES[:, ::2] / 1000)
    assert "Not taken as force: AE" in caplog.text
    np.testing.assert_allclose(
        samples_of(open_recording(tmp_path / name, channels=["ae"]))[:, 0] * 1000, VALUES[:, 1]
    )
    for options, message in (({"sample_rate_hz": 1000}, "given as 1000"), ({"unit": "kN"}, "given as kN")):
        with pytest.raises(InputError, match=message):
            open_recording(tmp_path / name, **options)


@pytest.mark.parametrize("name", SAVERS)
def test_a_file_that_was_cut_is_refused_by_name(tmp_path, name):
    path = tmp_path / name
    SAVERS[name](path, {key: values[:1200] for key, values in COLUMNS.items()}, 2000, "N")
    whole = path.read_bytes()
    # A text file that is cut between two lines cannot be told from a shorter one.
    for size in (1, 30, len(whole) // 2, len(whole) - 40, len(whole) - 3):
        if name != "a.csv" or b"\n" not in whole[size - 1 : size + 1]:
            path.write_bytes(whole[:size])
            with pytest.raises(InputError, match=name):
                samples_of(open_recording(path))


@pytest.mark.parametrize("name", ["a.lvm", "a.tdms", "a.parquet", "v5.mat"])
def test_damage_gives_a_sentence_and_no_crash(tmp_path, name):
    path, rng = tmp_path / name, np.random.default_rng(0)
    SAVERS[name](path, {"Force": VALUES[:20, 0]}, 2000, "N")
    whole, refused = path.read_bytes(), 20
    for place in rng.integers(len(whole), size=20):
        path.write_bytes(whole[:place] + b"\x7f" + whole[place + 1 :])
        with suppress(InputError):
            samples_of(open_recording(path))
            refused -= 1
    assert refused


def test_a_tdms_file_that_ends_in_a_segment_s_lead_in(tmp_path):
    saving.save_tdms(tmp_path / "a.tdms", FORCE, 2000, "N")
    (tmp_path / "a.tdms").write_bytes((tmp_path / "a.tdms").read_bytes() + b"TDSm\x0e")
    with pytest.raises(InputError, match="truncated"):
        open_recording(tmp_path / "a.tdms")


@pytest.mark.parametrize("samples_a_segment", [2500, 1250, 1000])
@pytest.mark.parametrize("channels", [1, 3])
def test_large_tdms_segments(tmp_path, monkeypatch, samples_a_segment, channels):
    monkeypatch.setattr("edge_agent.readers.tdms_segments._LARGE_SEGMENT_BYTES", 1000)
    monkeypatch.setattr("edge_agent.readers.tdms_segments.VALUES_A_PIECE", 700)
    if samples_a_segment == len(VALUES):  # defragmented, and so not to be read in npTDMS's chunks
        monkeypatch.delattr("nptdms.TdmsChannel.data_chunks")
    columns = {f"F{i}": VALUES[:, i] for i in range(channels)}
    saving.save_tdms(tmp_path / "a.tdms", columns, 2000, "kN", samples_a_segment)
    np.testing.assert_array_equal(samples_of(open_recording(tmp_path / "a.tdms")), VALUES[:, :channels])


def test_interleaved_tdms(tmp_path):
    path = tmp_path / "a.tdms"
    saving.save_tdms(path, {"F1": VALUES[:, 0], "F2": VALUES[:, 1]}, 2000, "kN", len(VALUES))
    content = bytearray(path.read_bytes())
    content[4] |= 1 << 5
    path.write_bytes(content[: -VALUES[:, :2].nbytes] + VALUES[:, :2].tobytes())
    np.testing.assert_array_equal(samples_of(open_recording(path)), VALUES[:, :2])


def test_tdms_groups_are_chosen_or_are_strokes(tmp_path):
    path = tmp_path / "a.tdms"
    for number in (10, 2):
        saving.save_tdms(
            path, {"Force": VALUES[:50, 0] * number}, 2000, "kN", group=f"Hub {number}", mode="a"
        )
    with pytest.raises(InputError, match=r"Hub 10/Force \(50\), Hub 2/Force \(50\)\. Choose with --channel"):
        open_recording(path)
    assert samples_of(open_recording(path, channels=["hub 2/force"]))[0, 0] == 2 * VALUES[0, 0]
    strokes = open_recording(path, layout="rows").events()
    assert [stroke.samples[0, 0] for stroke in strokes] == [2 * VALUES[0, 0], 10 * VALUES[0, 0]]


@pytest.mark.parametrize("style", [{}, {"x": False}, {"decimal": ","}, {"mark": ",", "x": False}])
@pytest.mark.parametrize(
    "later", [[{"x0": 0.1}, {"x0": 5.0}], [{"time": "06:00:00.101"}, {"time": "06:00:05"}]]
)
def test_lvm_segments_follow_each_other_or_leave_a_gap(tmp_path, style, later):
    segments = [lvm_segment(FORCE, 1000, "kN", **style, **when) for when in ({}, *later)]
    special = "***Start_Special***\nPacket_Notes\n5\t7\n***End_Special***\n"
    (tmp_path / "a.lvm").write_text(lvm_header(style.get("mark", "\t")) + special + "".join(segments))
    recording = open_recording(tmp_path / "a.lvm")
    gaps = [event for event in recording.events() if isinstance(event, Gap)]
    assert gaps == [Gap(pytest.approx(0.2), pytest.approx(4.8, abs=0.002), "time_jump")]
    np.testing.assert_allclose(samples_of(recording)[:, 0], np.tile(FORCE["Force"], 3))
    assert len(list(open_recording(tmp_path / "a.lvm", layout="rows").events())) == 3


def test_lvm_that_changes_its_unit_or_ends_early(tmp_path, caplog):
    path = tmp_path / "a.lvm"
    path.write_text(lvm_header() + lvm_segment(FORCE, 1000, "kN") + lvm_segment(FORCE, 1000, "Newtons"))
    with pytest.raises(InputError, match="units or rate change"):
        samples_of(open_recording(path))
    path.write_text(lvm_header() + lvm_segment(FORCE, 1000, "kN", stated=60))
    assert len(samples_of(open_recording(path))) == 100 and "a.lvm may be truncated" in caplog.text


def test_a_sidecar_corrects_labview_s_default_label(tmp_path):
    saving.save_lvm(tmp_path / "a.lvm", FORCE, 1000, "Volts")
    assert open_recording(tmp_path / "a.lvm").signal.unit == "V"
    (tmp_path / "a.json").write_text(json.dumps({"format_version": 1, "channels": ["punch [N]"]}))
    np.testing.assert_allclose(samples_of(open_recording(tmp_path / "a.lvm"))[:, 0], FORCE["Force"] / 1000)


def test_a_pandas_frame_with_a_time_index(tmp_path):
    times = pd.date_range("2026-03-04 06:00", periods=2500, freq="100us", tz="Europe/Berlin")
    frame = pd.DataFrame({"force_kN": VALUES[:, 0], "Position [mm]": VALUES[:, 1], "job": "x"}, times)
    frame.drop(times[1000:1500]).to_parquet(tmp_path / "a.parquet")
    recording = open_recording(tmp_path / "a.parquet")
    assert recording.signal == Signal(10_000, ("force",), "kN")
    assert recording.origin.date == "2026-03-04T05:00:00.000000Z"
    assert list(recording.events())[1].duration_s == pytest.approx(0.05)


def test_parquet_strokes_as_lists_or_as_wide_rows(tmp_path):
    rows = VALUES[:60].reshape(3, 60)
    listed = pd.DataFrame({"stroke": [5, 6, 9], "force": list(rows), "AE": list(-rows)})
    wide = pd.DataFrame(rows).rename(columns=str).assign(stroke=[5, 6, 9])
    for frame in (listed, wide):
        frame.attrs = {"fs": 2000}
        frame.to_parquet(tmp_path / "a.parquet")
        strokes = list(open_recording(tmp_path / "a.parquet", layout="rows").events())
        np.testing.assert_array_equal([stroke.samples[0] for stroke in strokes], rows)
        assert [stroke.elapsed for stroke in strokes] == [1, 1, 3]


@pytest.mark.parametrize("save", [saving.save_v5, saving.save_v73])
def test_matlab_matrices_and_cells(tmp_path, save):
    path, cells = tmp_path / "a.mat", [VALUES[:50, :1], VALUES[:70, 1:2]]
    for matrix in (VALUES, VALUES.T):
        save(path, {"x": matrix, "t": np.arange(2500) / 2000, "gains": np.ones(2)}, 2000, "kN")
        np.testing.assert_array_equal(samples_of(open_recording(path)), VALUES)
    save(path, {"x": VALUES.reshape(5, 3, 500)}, 2000, "kN")
    strokes = open_recording(path, layout="rows").events()
    np.testing.assert_array_equal([stroke.samples for stroke in strokes], VALUES.reshape(5, 3, 500))
    save(path, {"x": cells if save is saving.save_v73 else np.array(cells, object)}, 2000, "kN")
    for stroke, cell in zip(open_recording(path, layout="rows").events(), cells, strict=True):
        np.testing.assert_array_equal(stroke.samples, cell.T)


def test_files_that_unpack_beyond_reason_are_refused_unread(tmp_path):

    with h5py.File(tmp_path / "v73.mat", "w", userblock_size=512) as file:
        file.create_dataset("force", (1, 10**11), "f8", compression="gzip")
    saving.mark_as_v73(tmp_path / "v73.mat")
    scipy.io.savemat(tmp_path / "v5.mat", {})
    packed = zlib.compress(struct.pack("<II", 14, 2**31) + bytes(1000))
    with (tmp_path / "v5.mat").open("ab") as file:
        file.write(struct.pack("<II", 15, len(packed)) + packed)
    nothing = pa.table({"force": pa.nulls(2**20, pa.int8())})
    with parquet.ParquetWriter(tmp_path / "a.parquet", nothing.schema) as writer:
        for _ in range(130):
            writer.write_table(nothing)
    for name in ("v73.mat", "v5.mat", "a.parquet"):
        with pytest.raises(InputError, match=f"{name} unpacks to"):
            open_recording(tmp_path / name, sample_rate_hz=1000)


def test_a_matlab_file_cannot_make_us_read_another_file(tmp_path):
    (tmp_path / "other").write_bytes(VALUES.tobytes())
    with h5py.File(tmp_path / "a.mat", "w", userblock_size=512) as file:
        file.create_dataset("force", (1, 100), "f8", external=[(tmp_path / "other", 0, 800)])
    saving.mark_as_v73(tmp_path / "a.mat")
    with pytest.raises(InputError, match="in another file"):
        open_recording(tmp_path / "a.mat", sample_rate_hz=1000)


@pytest.mark.parametrize(
    ("name", "module", "library"),
    [("a.tdms", "tdms", "nptdms"), ("a.parquet", "parquet", "pyarrow"), ("v73.mat", "mat_v73", "h5py")],
)
def test_a_missing_library_names_the_extra(tmp_path, monkeypatch, name, module, library):
    SAVERS[name](tmp_path / name, FORCE, 1000, "kN")
    monkeypatch.delitem(sys.modules, f"edge_agent.readers.{module}", raising=False)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=rf"needs the library {library}.*\[formats\]"):
        open_recording(tmp_path / name)


@given(st.lists(st.integers(0, 30), max_size=8), st.integers(1, 20))
def test_rechunking_keeps_the_values(lengths, rows):
    values = np.arange(sum(lengths))
    pieces = list(rechunked(np.split(values, np.cumsum(lengths, dtype=int)), rows))
    assert [each.tolist() for each in pieces] == [values[i : i + rows].tolist() for i in values[::rows]]


def test_a_tdms_channel_of_time_stamps_gives_rate_and_start(tmp_path):
    times = np.datetime64("2026-03-04T05:00") + np.arange(100) * np.timedelta64(500, "us")
    saving.save_tdms(tmp_path / "a.tdms", {"Stamp": times, **FORCE}, 1, "kN")
    recording = open_recording(tmp_path / "a.tdms")
    assert (recording.signal, recording.origin.date) == (
        Signal(2000, ("Force",), "kN"),
        "2026-03-04T05:00:00.000000Z",
    )


def test_a_matlab_matrix_with_named_columns(tmp_path):
    names, units = np.array(["Weg", "left", "right"], object), np.array(["mm", "N", "kN"], object)
    scipy.io.savemat(tmp_path / "a.mat", {"x": VALUES, "channels": names, "units": units, "dt": 0.0005})
    recording = open_recording(tmp_path / "a.mat")
    assert recording.signal == Signal(2000, ("left", "right"), "kN")
    np.testing.assert_allclose(samples_of(recording), VALUES[:, 1:] / [1000, 1])


def test_the_dates_of_a_folder_s_files_show_a_gap(tmp_path):
    for i, time in enumerate(["06:00:00", "06:00:00.1", "14:00:00.2"]):
        (tmp_path / f"{i}.lvm").write_text(lvm_header() + lvm_segment(FORCE, 1000, "kN", time=time))
    gaps = [event.duration_s for event in open_recording(tmp_path).events() if isinstance(event, Gap)]
    assert gaps == [pytest.approx(8 * 3600)]
