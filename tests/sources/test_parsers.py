"""The stream parsers, on sound, damaged and arbitrary bytes, whole and byte by byte."""

import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_agent.acquisition import DeviceFault, Loss
from edge_agent.sources.dataq import MODELS, DataqSettings, Scan
from edge_agent.sources.labamp import frames as labamp
from edge_agent.sources.serial.frames import Frames
from edge_agent.sources.serial.lines import Lines
from edge_agent.sources.serial.settings import FrameFormat, TextFormat
from tests.sources.fakes.labamp import data_frame, event_frame
from tests.sources.fakes.serial import frame, line

COUNTS = [[1000 + 3 * n, -2000 - n] for n in range(40)]
FRAME = FrameFormat(sync="AA55", fields=("counter8", "int16", "int16", "sum8"))
TEXT = TextFormat(columns=2, line_bytes=15)
STREAMS = {
    "frames": (lambda: Frames(FRAME), b"".join(frame(n + 250, row) for n, row in enumerate(COUNTS))),
    "lines": (lambda: Lines(TEXT, {0: 32768, 1: 32768}), b"".join(line(0, row) for row in COUNTS)),
    "labamp": (
        lambda: labamp.Frames(2),
        event_frame(2**32 - 2, 2)
        + b"".join(data_frame(n - 1, np.array(COUNTS[4 * n :][:4])) for n in range(10)),
    ),
}
EDITS = st.lists(st.tuples(st.integers(0, 600), st.integers(0, 20), st.binary(max_size=20)), max_size=4)


def parse(parser, stream, piece=None):
    """Each scan as bytes, so that NaN equals NaN, with the losses and the cause of a fault."""
    found, piece = [], piece or len(stream) + 1
    try:
        for at in range(0, len(stream), piece):
            for item in parser.feed(stream[at : at + piece]):
                found += [item] if isinstance(item, Loss) else [row.tobytes() for row in item]
    except DeviceFault as fault:
        found.append(fault.cause)
    return found


def rows(found, kind=np.float64):
    return [np.frombuffer(each, kind).tolist() for each in found if isinstance(each, bytes)]


def test_sound_streams_are_read_but_for_the_ends_that_cannot_be_vouched_for():
    found = {name: parse(make(), stream) for name, (make, stream) in STREAMS.items()}
    assert all(isinstance(each, bytes) for items in found.values() for each in items)
    assert rows(found["frames"]) == COUNTS[:-1]
    assert rows(found["lines"]) == COUNTS[1:-1]
    assert rows(found["labamp"], np.float32) == COUNTS


@pytest.mark.parametrize("name", STREAMS)
@settings(max_examples=150)
@given(edits=EDITS, tail=st.binary(max_size=60))
def test_damaged_streams_parse_alike_whole_and_byte_by_byte(name, edits, tail):
    make, stream = STREAMS[name]
    for at, lost, added in edits:
        stream = stream[:at] + added + stream[at + lost :]
    stream += tail + STREAMS[name][1][:100]
    assert parse(make(), stream) == parse(make(), stream, 1) == parse(make(), stream, 37)


@pytest.mark.parametrize("name", STREAMS)
@pytest.mark.parametrize(
    "junk", [b"\0", b"\n", b"7", b"\xaa\x55\x01", np.random.default_rng(1).bytes(9000)], ids=range(5)
)
def test_endless_junk_is_refused(name, junk):
    assert parse(STREAMS[name][0](), (junk * 9000)[:9000], 100) == ["garbled"]


@pytest.mark.parametrize("name", ["frames", "lines"])
def test_any_lost_byte_is_a_loss_of_the_right_length_and_never_a_wrong_value(name):
    make, stream = STREAMS[name]
    for at in range(100, 200):
        found = parse(make(), stream[:at] + stream[at + 1 :])
        lost = sum(each.scans for each in found if isinstance(each, Loss))
        assert all(row in COUNTS for row in rows(found))
        assert len(rows(found)) + lost == len(parse(make(), stream))


def test_any_changed_byte_fails_the_checksum():
    make, stream = STREAMS["frames"]
    for at in range(80, 96):
        found = parse(make(), stream[:at] + bytes([stream[at] ^ 4]) + stream[at + 1 :])
        assert any(isinstance(each, Loss) for each in found)
        assert all(row in COUNTS for row in rows(found))


def test_a_counter_column_shows_missing_lines():
    form = TextFormat(
        columns=2, line_bytes=20, delimiter=" ", line_end="\r", counter_column=0, counter_wraps_at=100
    )
    found = parse(Lines(form, {1: 10}), b"".join(b"%d  -1.5e-1\r" % n for n in (97, 98, 99, 0, 4, 5)))
    assert found[3] == Loss("samples_lost", 3)
    assert rows(found) == [[n, -0.15] for n in (98, 99, 0, 4)]


@pytest.mark.parametrize(("order", "sign"), [("little", "<"), ("big", ">")])
def test_each_type_of_field(order, sign):
    kinds = ("int8", "uint8", "skip8", "uint16", "int32", "uint32", "float32", "int24", "uint24", "xor8")
    values = [-5, 250, 65000, -(2**31), 2**32 - 1, 1.5, -70_000, 2**24 - 2]
    body = struct.pack(f"{sign}bBxHiIf", *values[:6]) + values[6].to_bytes(3, order, signed=True)
    body += values[7].to_bytes(3, order)
    one = b"\x02" + body + bytes([np.bitwise_xor.reduce(list(body))])
    assert rows(parse(Frames(FrameFormat(sync="02", fields=kinds, byte_order=order)), one * 2)) == [values]


def scan_of(channels, cam=False):
    """At the highest rate, which leaves no room for a word that marks the scan."""
    table = [{"name": f"c{n}", "input": n, "kn_per_volt": 1} for n in range(channels)]
    own = {"cam": {"input": 0, "digital": True}} if cam else {}
    return Scan(
        DataqSettings(
            kind="dataq", port="x", sample_rate_hz=160_000 // (channels + cam), channels=table, **own
        ),
        MODELS["2108"],
    )


def decode(scan, stream, piece):
    """The blocks as counts, and whether it ended in a fault."""
    blocks = []
    try:
        for at in range(0, len(stream), piece):
            if (volts := scan.decode(stream[at : at + piece])) is not None:
                blocks.append(np.rint(volts * 3276.8))
    except DeviceFault:
        return blocks, True
    return blocks, False


@pytest.mark.parametrize("piece", [1, 256, 1 << 20])
def test_dataq_decodes_a_press_without_a_false_alarm(tape, piece):
    counts = tape.counts[: 3000 if piece == 1 else None, :2]
    blocks, failed = decode(scan_of(2), counts.tobytes(), piece)
    assert not failed
    assert np.array_equal(np.concatenate(blocks), counts[: len(counts) // 16 * 16])


@pytest.mark.parametrize("noise", [0, 0.3, 3, 300, 20_000])
def test_dataq_takes_no_clipping_reset_or_bouncing_cam_for_misalignment(tape, noise):
    chance, scans = np.random.default_rng(1), np.arange(50_000)
    zeros = chance.normal(0, 500, (50, 2))[scans // 1000]
    analog = np.clip(6.0 * tape.counts[scans, :2] + zeros, -32768, 32767) if noise else zeros
    analog = np.clip(analog + chance.normal(0, noise, analog.shape), -32768, 32767)
    cam = np.where(scans % 500 < 20, chance.integers(0, 2, len(scans)), scans // 500 % 2)
    assert not decode(
        scan_of(2, cam=True), np.column_stack([analog, 256 * cam]).astype("<i2").tobytes(), 512
    )[1]


@settings(max_examples=100)
@given(
    st.integers(1, 8),
    st.floats(0.6, 300),
    st.integers(0, 2000),
    st.sampled_from([1, 3, 7]),
    st.sampled_from([1, 256]),
)
def test_dataq_sees_an_odd_loss_before_the_block_after_it_passes(tape, channels, noise, at, lost, piece):
    chance = np.random.default_rng(at)
    load = np.convolve(tape.counts[:1200, 0], np.ones(9) / 9, "same")[:, None] * np.linspace(1, 0.4, channels)
    stream = (load + chance.normal(300, noise, load.shape)).astype("<i2").tobytes()
    at *= channels
    blocks, failed = decode(
        scan_of(channels),
        (stream[:at] + stream[at + lost :])[max(0, at - 999) // (2 * channels) * 2 * channels :],
        piece,
    )
    assert failed
    assert sum(map(len, blocks[:-2])) * 2 * channels <= min(at, 999 + 2 * channels)


@given(st.integers(100, 2000), st.booleans())
def test_dataq_sees_a_lost_word_by_the_cam_or_by_levels_that_are_far_apart(at, cam):
    words = (
        np.random.default_rng(at)
        .normal([0, 0 if cam else 900, 0 if cam else -700], 2, (1000, 3))
        .astype("<i2")
    )
    words[:, 2] *= not cam
    stream = words.tobytes()
    assert decode(scan_of(3 - cam, cam), stream[: 2 * at] + stream[2 * at + 2 :], 256)[1]


@given(st.integers(1, 8), st.binary(max_size=2000))
def test_dataq_takes_any_bytes_whole_or_one_by_one(channels, stream):
    for piece in (1, 4000):
        if blocks := decode(scan_of(channels), stream, piece)[0]:
            counts = np.concatenate(blocks).astype("<i2").tobytes()
            assert stream.startswith(counts)
