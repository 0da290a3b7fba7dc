import json
import tracemalloc

import numpy as np
import pytest

from edge_agent.errors import InputError
from edge_agent.readers import is_recording, open_recording
from edge_agent.types import Signal

NOISE = np.random.default_rng(0).normal(size=(70_000, 3))


def saved(path, array, **sidecar):
    path.parent.mkdir(exist_ok=True)
    np.save(path, array)
    if sidecar:
        path.with_suffix(".json").write_text(json.dumps({"format_version": 1} | sidecar))
    return path


@pytest.mark.parametrize("array", [NOISE, np.asfortranarray(NOISE), (NOISE * 99).astype(">i2"), NOISE[:, 0]])
def test_a_stream_comes_as_float64_blocks(tmp_path, array):
    blocks = list(open_recording(saved(tmp_path / "a.npy", array), sample_rate_hz=1000).events(5.0))
    assert {block.samples.dtype for block in blocks} == {np.dtype(float)}
    np.testing.assert_array_equal(np.concatenate([b.samples for b in blocks]), array.reshape(70_000, -1))
    assert blocks[-1].time_s + len(blocks[-1].samples) / 1000 == pytest.approx(75)


def test_a_life_is_never_in_memory_at_once(tmp_path):
    recording = open_recording(saved(tmp_path / "a.npy", np.ones(8_000_000, "i1")), sample_rate_hz=1000)
    tracemalloc.start()
    count = sum(len(block.samples) for block in recording.events())
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 8_000_000 and peak_bytes < 8_000_000


def test_the_sidecar_describes_the_signal_and_options_select(tmp_path):
    facts = {"sample_rate_hz": 500, "channels": ["Punch", "Die", "top"], "cam": "top", "unit": "N"}
    path = saved(tmp_path / "a.npy", NOISE[:50], **facts, full_scale=[4000, 2000, 5], simulated=True)
    assert open_recording(path).signal == Signal(500, ("Punch", "Die"), "kN", (4, 2), True, True)
    for channels in (["DIE"], [1], ["1"]):
        (block,) = open_recording(path, channels=channels).events()
        np.testing.assert_allclose(block.samples, NOISE[:50, 1:2] / 1000)
        np.testing.assert_array_equal(block.cam, NOISE[:50, 2])


def test_a_first_column_of_times_gives_the_rate(tmp_path):
    path = saved(tmp_path / "a.npy", np.column_stack([np.arange(500) / 2000, NOISE[:500, 0]]))
    assert open_recording(path).signal == Signal(2000, ("ch0",))


def test_thinned_rows_of_several_channels(tmp_path):
    array = NOISE[:40].reshape(3, 2, 20)
    path = saved(tmp_path / "a.npy", array, sample_rate_hz=100, layout="rows", strokes=[5, 6, 106])
    strokes = list(open_recording(path, channels=["ch1"]).events())
    assert [(stroke.elapsed, stroke.time_s) for stroke in strokes] == [(5, 0), (1, 0.2), (100, 0.4)]
    np.testing.assert_array_equal([stroke.samples for stroke in strokes], array[:, 1:])


def test_a_folder_is_read_in_natural_order(tmp_path):
    for number in (10, 2, 1):
        saved(tmp_path / f"life/part-{number}.npy", np.full(30, number))
    (tmp_path / "life.json").write_text('{"format_version": 1, "sample_rate_hz": 30}')
    recording = open_recording(tmp_path / "life")
    assert [(b.samples[0, 0], b.time_s) for b in recording.events()] == [(1, 0), (2, 1), (10, 2)]
    saved(tmp_path / "life/part-11.npy", NOISE[:30])
    with pytest.raises(InputError, match=r"part-11\.npy differs"):
        list(open_recording(tmp_path / "life").events())


def test_only_recordings_count_in_a_data_folder(tmp_path):
    for name in ("a.npy", "B.CSV", "a.json", "Inspections.csv", ".c.csv", "~$d.csv", "README.md", "todo.txt"):
        (tmp_path / name).write_text("Regrind after 3000 strokes.\n")
    np.savetxt(tmp_path / "e.txt", NOISE[:50])
    saved(tmp_path / "f/1.npy", NOISE[:5])
    saved(tmp_path / "truth/a.npy", NOISE[:5])
    (tmp_path / "empty").mkdir()
    assert {p.name for p in tmp_path.iterdir() if is_recording(p)} == {"a.npy", "B.CSV", "e.txt", "f"}


@pytest.mark.parametrize(
    ("array", "sidecar", "options", "message"),
    [
        (np.array([{}, {}]), {}, {}, "pickled"),
        (np.ones(9, complex), {}, {}, "complex"),
        (np.ones((0, 2)), {}, {}, "is empty"),
        (np.ones((50, 300)), {}, {"channels": [0]}, "--layout rows"),
        (np.ones((5, 2, 300)), {}, {}, "--layout rows"),
        (NOISE, {}, {"layout": "rows"}, "--layout stream"),
        (NOISE, {}, {"sample_rate_hz": None}, "does not say its sample rate"),
        (NOISE, {}, {"sample_rate_hz": float("nan")}, "positive number"),
        (NOISE, {}, {"channels": ["punch"]}, "It has: 0 ch0, 1 ch1, 2 ch2"),
        (NOISE, {}, {"channels": [1], "cam": "ch1"}, "chosen twice"),
        (NOISE, {"sample_rate_hz": 500}, {}, "sidecar says 500"),
        (NOISE, {"unit": "V"}, {"unit": "kN"}, "sidecar says V"),
        (NOISE, {"format_version": 2, "new": 1}, {}, "newer presswear"),
        (NOISE, {"rate": 5}, {}, "rate: Extra inputs"),
        (NOISE, {"channels": ["a"]}, {}, "lists 1"),
        (np.ones((2, 50)), {"layout": "rows", "strokes": [1, 5, 9]}, {}, "lists 3 strokes"),
    ],
)
def test_bad_input_is_refused_by_name(tmp_path, array, sidecar, options, message):
    path = saved(tmp_path / "a.npy", array, **sidecar)
    with pytest.raises(InputError, match=message):
        list(open_recording(path, **{"sample_rate_hz": 1000} | options).events())


@pytest.mark.parametrize(
    ("size", "message"), [(0, "empty"), (3, "truncated"), (40, "truncated"), (900, "truncated")]
)
def test_a_file_that_was_cut_short(tmp_path, size, message):
    path = saved(tmp_path / "a.npy", NOISE)
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(InputError, match=rf"a\.npy is .*{message}"):
        open_recording(path, sample_rate_hz=1000)


def test_a_file_that_is_not_there(tmp_path):
    with pytest.raises(InputError, match=r"a\.npy cannot be read"):
        open_recording(tmp_path / "a.npy")
