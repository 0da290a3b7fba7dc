from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_agent.errors import InputError
from edge_agent.readers import open_recording
from edge_agent.types import Gap

FORCE = np.random.default_rng(0).normal(0, 900, (40, 2)).round(2)


def opened(tmp_path, text, encoding="utf-8", **options):
    (tmp_path / "life.csv").write_bytes(text.encode(encoding))
    return open_recording(tmp_path / "life.csv", **options)


def samples(recording):
    return np.concatenate([block.samples for block in recording.events()])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@given(
    separator=st.sampled_from([",", ";", "\t", "|"]),
    comma=st.booleans(),
    title=st.sampled_from(["", "Presse 7, Werkzeug 12\n\n", "Messung\nSamples;40\n"]),
    unit_row=st.booleans(),
    trailing=st.booleans(),
    empty_rows=st.booleans(),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_however_it_is_saved_a_file_reads_the_same(
    tmp_path_factory, encoding, separator, comma, title, unit_row, trailing, empty_rows, newline
):
    rows = [["Time (µs)", "Stößel [kN]", "stripper_N"]]
    rows = [["TIME", "Stößel", "stripper"], ["µs", "kN", "N"]] if unit_row else rows
    for i, (punch, stripper) in enumerate(FORCE):
        cells = [f"{i * 100}", f"{punch:.2f}", f"{stripper * 1000:.1f}"]
        if comma:
            cells = [f'"{c}"'.replace(".", ",") if separator == "," else c.replace(".", ",") for c in cells]
        rows += [cells, [], [""] * 3] if empty_rows and i % 9 == 0 else [cells]
    text = title + "".join(separator.join(row + [""] * trailing) + "\n" for row in rows)
    recording = opened(tmp_path_factory.mktemp("saved"), text.replace("\n", newline), encoding)
    signal = recording.signal
    assert (signal.sample_rate_hz, signal.channels, signal.unit) == (10_000, ("Stößel", "stripper"), "kN")
    np.testing.assert_allclose(samples(recording), FORCE)


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("", "{a},{b}"),
        ("", "{i},{a},{b}"),
        ("", "{t},{a},{b}"),
        ("", "  {a}   {b}"),
        (",0,1\n", "{i},{a},{b}"),
        ("0,1\n", "{a},{b}"),
        ("# x y\n", "{a} {b}"),
        ("Nr.;x;y;Comment\n", "{i};{a};{b};fine, so far"),
        ("Timestamp,x,y\n", "2027-01-02 08:15:42.{i:03},{a},{b}"),
        ("Date;Time;x;y\n", "02.01.2027;08:15:42.{i:03};{a};{b}"),
    ],
)
def test_times_row_numbers_and_comments_are_not_channels(tmp_path, header, line):
    text = header + "\n".join(line.format(i=i, t=i / 1000, a=a, b=b) for i, (a, b) in enumerate(FORCE))
    np.testing.assert_array_equal(samples(opened(tmp_path, text, sample_rate_hz=1000)), FORCE)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b\n1.5,\n,2\n3,n/a\n4,5", [[1.5, np.nan], [np.nan, 2], [3, np.nan], [4, 5]]),
        ('force\n1.5\n""\n2', [[1.5], [np.nan], [2]]),
        ("force\n12,5\n7\n-3,25", [[12.5], [7], [-3.25]]),
        ("12,05\n7,50\n-3,25", [[12.05], [7.5], [-3.25]]),
        ("a;b\n1.234,5;2\n1.200;0,5", [[1234.5, 2], [1200, 0.5]]),
        ("a b\n1,5 2,25\n-3,5 4,75\n0,5 1,5", [[1.5, 2.25], [-3.5, 4.75], [0.5, 1.5]]),
        ("F (MN)\n0.5\n0.25", [[500], [250]]),
    ],
)
def test_cells(tmp_path, text, expected):
    np.testing.assert_array_equal(samples(opened(tmp_path, text, sample_rate_hz=1000)), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;b\n1,234;5\n7;2,500", "line 2: '1,234' could be 1234"),
        ("12,5\n7,3\n9,1", "line 1: '12,5' could be one number or two"),
        ("a,b\n1.5,2\n3,oops\n4,5\n6,7", "line 3: 'oops' is not a number"),
        ("a,b\n1.5,2 kN\n3,4 kN", "line 2: '2 kN' is not a number"),
        ("force [kN],punch [V]\n1.5,2\n3,1", "mixes units"),
        ("time [s],a\n0,1\n0.002,5\n0.004,2", "given as 1000 Hz, but the time column says 500 Hz"),
        ("time [s],a\n0.002,1\n0.001,5\n0,2", "runs backwards"),
        ("a,b\n", "no rows of numbers"),
        ("\n\n", "is empty"),
        ("PK\x03\x04\x14\0", "not a text file"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        samples(opened(tmp_path, text, sample_rate_hz=1000))


def test_a_time_column_without_a_unit_could_be_milliseconds(tmp_path):
    text = "time,a\n" + "".join(f"{i / 10},{a}\n" for i, a in enumerate(FORCE[:, 0]))
    with pytest.raises(InputError, match="has no unit"):
        opened(tmp_path, text)
    assert opened(tmp_path, text, sample_rate_hz=10_000).signal.sample_rate_hz == 10_000


@pytest.mark.parametrize(("rate_hz", "decimals"), [(1650, 4), (25_600, 6), (10_000, 3)])
def test_rounded_times_give_the_rate_and_no_gap(tmp_path, rate_hz, decimals):
    text = "t [s],a\n" + "".join(f"{i / rate_hz:.{decimals}f},{i % 7}\n" for i in range(5000))
    recording = opened(tmp_path, text)
    assert recording.signal.sample_rate_hz == rate_hz
    assert len(list(recording.events())) == 1


def test_a_jump_in_time_is_a_gap(tmp_path):
    text = "t [ms],a\n" + "".join(f"{t},{t % 7}\n" for t in [*range(200), *range(700, 900)])
    before, gap, after = opened(tmp_path, text).events(start_time_s=10.0)
    assert gap == Gap(pytest.approx(10.2), pytest.approx(0.5), "time_jump")
    assert (len(before.samples), len(after.samples), after.time_s) == (200, 200, pytest.approx(10.7))


def test_a_long_file_comes_in_pieces_and_a_late_fault_keeps_its_line(tmp_path):
    text = "a;b\n" + "".join(f"{i % 977},5;{-i}\n" for i in range(100_000))
    blocks = list(opened(tmp_path, text, sample_rate_hz=1000).events())
    assert len(blocks) > 1 and blocks[1].time_s == len(blocks[0].samples) / 1000
    np.testing.assert_array_equal(np.concatenate([b.samples[:, 1] for b in blocks]), -np.arange(100_000))
    with pytest.raises(InputError, match="line 100002: 3 cells"):
        samples(opened(tmp_path, text + "1;2;3", sample_rate_hz=1000))


@pytest.mark.parametrize(
    ("header", "label"),
    [("", ""), ("", "{n};"), (";" + ";".join(map(str, range(20))) + "\n", "{n};"), ("", "part {n};")],
)
def test_rows_may_differ_in_length(tmp_path, header, label):
    rows = [FORCE[:20, 0], FORCE[:15, 1], FORCE[20:, 0], FORCE[22:, 1]]
    lines = [label.format(n=n) + ";".join(map(str, row)).replace(".", ",") for n, row in enumerate(rows)]
    strokes = list(opened(tmp_path, header + "\n".join(lines), layout="rows", sample_rate_hz=100).events())
    assert [stroke.samples.tolist() for stroke in strokes] == [[row.tolist()] for row in rows]
    assert [stroke.time_s for stroke in strokes] == [0, 0.2, 0.35, 0.55]


def test_a_stroke_column_tells_of_skipped_strokes(tmp_path):
    text = "Stroke," + ",".join(f"s{i}" for i in range(40)) + "\n"
    text += "".join(f"{n}," + ",".join(map(str, FORCE[:, 0])) + "\n" for n in (881, 882, 890))
    strokes = opened(tmp_path, text, layout="rows", sample_rate_hz=100).events()
    assert [(stroke.elapsed, stroke.samples.shape) for stroke in strokes] == [(n, (1, 40)) for n in (1, 1, 8)]


def test_the_measured_profiles(outside_data):
    path = outside_data / "measured/profiles.csv"
    strokes = open_recording(path, layout="rows", sample_rate_hz=1000).events()
    np.testing.assert_array_equal([s.samples[0] for s in strokes], np.loadtxt(path, delimiter=","))
    with pytest.raises(InputError, match="--layout rows"):
        open_recording(path, sample_rate_hz=1000)


WORDS = ["1", "2", "0.5", "-3,25", "1e999", "nan", "t [s]", "stroke", "kN", "08:00:01", "x", '"', "#", "²"]


@settings(max_examples=300)
@given(
    lines=st.lists(st.lists(st.sampled_from([*WORDS, ""]), max_size=5), max_size=8),
    separator=st.sampled_from(",;\t "),
    layout=st.sampled_from(["stream", "rows"]),
)
def test_any_text_is_read_or_refused_with_a_sentence(tmp_path_factory, lines, separator, layout):
    text = "\n".join(separator.join(line) for line in lines)
    with suppress(InputError):
        recording = opened(tmp_path_factory.getbasetemp(), text, layout=layout, sample_rate_hz=1)
        assert not any(np.isinf(e.samples).any() for e in recording.events() if not isinstance(e, Gap))


@pytest.mark.parametrize(
    "title", ["Abtastrate;25.600 Hz", "# Sampling rate (kHz): 25,6", "fs = 25600", "dt [ms];0,0390625"]
)
def test_a_title_row_gives_the_rate(tmp_path, title):
    text = f"{title}\nF;G\n" + "".join(f"{a};{b}\n" for a, b in FORCE).replace(".", ",")
    assert opened(tmp_path, text).signal.sample_rate_hz == 25_600


def test_midnight_is_no_gap(tmp_path):
    times = [f"23:59:59.{i}" for i in range(900, 1000)] + [f"00:00:00.{i:03}" for i in range(100)]
    assert len(list(opened(tmp_path, "time,F\n" + "".join(f"{t},1.5\n" for t in times)).events())) == 1


@pytest.mark.parametrize("has_arrow", [True, False])
def test_either_parser_gives_the_same_numbers(tmp_path, monkeypatch, has_arrow):
    monkeypatch.setattr("edge_agent.readers.text_numbers._HAS_ARROW", has_arrow)
    monkeypatch.setattr("edge_agent.readers.text_numbers._WORTH_ARROW_CHARACTERS", 0)
    text = "a;b\n" + "".join(f"{a / 7};{b / 7}\n" for a, b in FORCE).replace(".", ",")
    np.testing.assert_array_equal(samples(opened(tmp_path, text, sample_rate_hz=1000)), FORCE / 7)
