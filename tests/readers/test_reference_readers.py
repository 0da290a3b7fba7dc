"""Files that LabVIEW and MATLAB wrote: each gives what its usual reader gives, or the reason why not."""

import lvm_read
import mat73
import numpy as np
import pytest
import scipy.io
from nptdms import TdmsFile

from edge_agent.errors import InputError
from edge_agent.readers import open_recording
from edge_agent.types import Signal
from tests.readers.saving import samples_of

LVM_RATES_HZ = {
    "f416_a100.lvm": 10_000,
    "long_single_header_multi_ch.lvm": 1024,
    "no_decimal_separator.lvm": 4000,
    "short.lvm": 25_600,
    "short_new_line_end.lvm": 25_600,
    "with_comments.lvm": None,
}
TDMS = ["Digital_Input.tdms", "big_endian.tdms", "raw1.tdms", "raw_timestamps.tdms"]
REFUSED = {
    "multi_time_column.lvm": "announces 51,200 samples, and 3 follow",
    "with_empty_fields.lvm": "announces 100 samples, and 7 follow",
    "with_comments.lvm": "mixes units",
    "adata.mat": r"Faulty_signal \(6 x 130\), Normal_signal \(385 x 130\). Choose with --channel",
    "testfile1.mat": "different lengths.*Choose with --channel",
    "testfile2.mat": "holds cells",
}


@pytest.fixture
def folder(outside_data):
    return outside_data / "formats"


def test_every_file_is_covered(folder):
    assert {file.name for file in folder.iterdir()} == {*LVM_RATES_HZ, *TDMS, *REFUSED}


@pytest.mark.parametrize(("name", "reason"), REFUSED.items())
def test_refused_without_options(folder, name, reason):
    with pytest.raises(InputError, match=reason):
        list(open_recording(folder / name).events())


@pytest.mark.parametrize(("name", "rate_hz"), LVM_RATES_HZ.items())
def test_lvm(folder, name, rate_hz):
    segment = lvm_read.read(str(folder / name), read_from_pickle=False, dump_file=False)[0]
    columns = [i for i, each in enumerate(segment["Channel names"]) if each not in ("X_Value", "Comment")]
    assert columns
    for channel, column in enumerate(columns):
        recording = open_recording(folder / name, channels=[channel], sample_rate_hz=None if rate_hz else 1)
        assert recording.signal.sample_rate_hz == (rate_hz or 1)
        per_unit = 1000 if recording.signal.unit == "kN" else 1  # the files have Newtons
        np.testing.assert_allclose(samples_of(recording)[:, 0] * per_unit, segment["data"][:, column], 1e-14)


def test_the_turning_force_leaves_its_tachometer_out(folder):
    recording = open_recording(folder / "f416_a100.lvm")
    assert recording.signal == Signal(10_000, ("Fx", "Fy", "Fz"), "V")
    assert recording.origin.columns[3] == ("Taco [g]", "not used")


@pytest.mark.parametrize("name", TDMS)
def test_tdms(folder, name):
    channels, recording = TdmsFile.read(folder / name).groups()[0].channels(), open_recording(folder / name)
    assert recording.signal.channels == tuple(channel.name for channel in channels)
    assert recording.signal.sample_rate_hz == pytest.approx(1 / channels[0].properties["wf_increment"])
    np.testing.assert_array_equal(samples_of(recording).T, [channel[:] for channel in channels])


def rows_of(path, variable):
    recording = open_recording(path, sample_rate_hz=1000, layout="rows", channels=[variable])
    return [stroke.samples.T.squeeze() for stroke in recording.events()]


@pytest.mark.parametrize("variable", ["Faulty_signal", "Normal_signal"])
def test_matlab_5(folder, variable):
    np.testing.assert_array_equal(
        rows_of(folder / "adata.mat", variable), scipy.io.loadmat(folder / "adata.mat")[variable]
    )


def test_matlab_73(folder):
    data = mat73.loadmat(folder / "testfile1.mat")["data"]
    for variable in ("arr_bool", "arr_double", "arr_float", "arr_nan", "arr_two_three"):
        recording = open_recording(folder / "testfile1.mat", sample_rate_hz=1000, channels=[variable])
        np.testing.assert_array_equal(samples_of(recording).squeeze(), data[variable])
    expected = mat73.loadmat(folder / "testfile2.mat")["raw1"]["h"]
    np.testing.assert_array_equal(rows_of(folder / "testfile2.mat", "h"), expected)
