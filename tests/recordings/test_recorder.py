"""What is kept under a quota, a day's bytes and a failing disk."""

import errno
import json
import shutil
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.recordings import archive, layout, recorder, stock
from edge_agent.recordings.contents import read_events
from edge_agent.recordings.layout import Piece
from edge_agent.recordings.lives import read_lives
from edge_agent.recordings.settings import MB
from edge_agent.recordings.thinning import Series, most_crowded
from edge_agent.store import files
from tests.mosquitto import wait_until
from tests.recordings.shop import Shop

SHORT = np.ones((1, 100))


@pytest.fixture(autouse=True)
def no_flush(monkeypatch):
    """Thousands of files are written here, and no power fails."""
    monkeypatch.setattr(files, "flush", lambda path: None)


def disk_of(monkeypatch, shop):
    disk = SimpleNamespace(room=10**12)  # for the recordings and what is free

    def usage(_):
        return SimpleNamespace(free=disk.room - shop.recorder.health().used_bytes)

    monkeypatch.setattr(archive, "shutil", SimpleNamespace(disk_usage=usage))
    return disk


def events_in(folder):
    return [event for file in sorted(folder.glob("*.jsonl")) for event in read_events(file)]


def test_with_room_every_stroke_and_event_is_kept(tmp_path):
    with Shop(tmp_path / "p1") as shop:
        shop.strike(40)
        shop.do("set_context", job="=1+1", coil="C-88")
        shop.alarm()
        shop.strike(5)
        shop.tell(10)
        assert shop.recorded() == list(range(1, 46))  # once the press rests, with the agent still running
    kinds = {event.kind for event in events_in(shop.folder / shop.life)}
    assert kinds == {"taught", "context", "alarm"}
    assert shop.recorder.health().problem is None


def test_a_quota_thins_every_life_evenly_and_keeps_what_matters(tmp_path):
    with Shop(tmp_path / "p1", recordings={"max_mb": 1}) as shop:
        lengths = {}
        for length in (12_000, 1500, 6000):
            shop.rush(length // 3, SHORT)
            shop.alarm()
            shop.rush(length // 3, SHORT)
            shop.inspect(80)
            shop.rush(length // 3, SHORT)
            lengths[shop.life] = length
            shop.do("regrind")
            assert shop.bytes_on_disk() <= shop.recorder.health().used_bytes + 100 <= MB + 100
    for life, length in lengths.items():
        kept = shop.recorded(life)
        assert len(kept) == len(set(kept)) < 0.4 * length
        assert (kept[0], kept[-1]) == (1, length)
        assert np.diff(kept).max() < length / 4
        for mark in (length // 3, 2 * length // 3):
            assert set(range(mark - 14, mark + 15)) <= set(kept)
        runs = np.split(kept, np.flatnonzero(np.diff(kept) > 1) + 1)
        assert min(map(len, runs)) >= 15
    health = shop.recorder.health()
    assert health.written_bytes < 0.5 * sum(lengths.values()) / 16 * 12_288  # what would go is not written
    assert (health.problem, health.dropped) == (None, 0)


def test_strokes_already_on_disk_are_kept_when_an_inspection_follows(tmp_path):
    with Shop(tmp_path / "p1", recordings={"max_mb": 1}) as shop:
        shop.rush(500, SHORT)
        shop.tell(600)
        shop.inspect(50)
        shop.rush(10_000, SHORT)
    assert set(range(485, 516)) <= set(shop.recorded(kind="inspection"))


@given(st.lists(st.integers(16, 5000), min_size=30, max_size=200), st.integers(5, 25))
def test_thinning_leaves_no_hole_much_wider_than_it_must(steps, goal):
    firsts = np.cumsum(steps).tolist()
    series = Series({Piece(i, first, first + 15, "strokes"): 1 for i, first in enumerate(firsts)})
    while len(series.sizes) > goal:
        for piece in most_crowded(series)[0]:
            del series.sizes[piece]
    kept = [piece.first for piece in series.sizes]
    assert (kept[0], kept[-1]) == (firsts[0], firsts[-1])
    assert np.diff(kept).max() <= max(*steps, 3.5 * (kept[-1] - kept[0]) / (len(kept) - 1))


def test_an_alarm_storm_stays_within_the_quota_and_spares_the_rest(tmp_path):
    with Shop(tmp_path / "p1", recordings={"max_mb": 1}) as shop:
        shop.rush(1000, SHORT)
        shop.inspect(40)
        shop.do("set_context", coil="C-1")
        shop.rush(1000, SHORT)
        shop.rush(3000, SHORT, period_s=1, after_each=shop.alarm)
    assert shop.bytes_on_disk() <= MB
    kept = shop.recorded()
    assert set(range(986, 1016)) <= set(kept) and np.diff(kept).max() < 5000 / 4
    assert {"inspection", "context", "alarm"} <= {each.kind for each in events_in(shop.folder / shop.life)}


def test_a_day_writes_no_more_than_its_bytes_even_across_restarts(tmp_path):
    keys, written = {"recordings": {"daily_mb": 4}}, 0
    with Shop(tmp_path / "p1", **keys) as shop:
        shop.rush(4000, SHORT, period_s=86_400 / 4000, after_each=shop.alarm)
    assert 1 * MB < shop.recorder.health().written_bytes < 4 * MB
    assert np.diff(shop.recorded()).max() < 100
    for _ in range(3):
        with Shop(tmp_path / "p1", **keys) as shop:
            shop.rush(1000, SHORT)
        written += shop.recorder.health().written_bytes
    assert written == 0  # by the files' own times, that day's bytes were only just written


def test_a_short_life_does_not_spend_the_day_on_its_start(tmp_path):
    with Shop(tmp_path / "p1", recordings={"daily_mb": 4}) as shop:
        shop.rush(3000, SHORT)
    kept = shop.recorded()
    assert len(kept) < 1000 and np.diff(kept).max() < 3000 / 5


def test_whole_lives_go_oldest_first_once_all_are_thin(tmp_path, monkeypatch):
    monkeypatch.setattr(stock, "MOST_FILES", 60)
    with Shop(tmp_path / "p1") as shop:
        lives = []
        for number in range(10):
            shop.rush(300, SHORT)
            lives.append(shop.life)
            if number == 0:
                shop.inspect(100)
            shop.do("regrind")
    left = [each.name for each in layout.life_folders(shop.folder)]
    assert lives[0] in left and lives[1] not in left and lives[-1] in left
    assert len(list(shop.folder.glob("*/*"))) <= 60
    assert all(shop.recorded(life)[0] == 1 for life in lives if life in left)


def test_recordings_give_way_on_a_full_disk_and_come_back(tmp_path, monkeypatch):
    with Shop(tmp_path / "p1") as shop:
        disk, first = disk_of(monkeypatch, shop), shop.life
        shop.rush(2000, SHORT)
        shop.do("regrind")
        disk.room = 400 * MB
        shop.rush(100, SHORT)
        shop.inspect(30)
        health = shop.recorder.health()
        assert "nearly full" in health.problem and health.dropped == 100
        assert 6 * 16 <= len(shop.recorded(first)) < 200
        assert "inspection" in [each.kind for each in events_in(shop.folder / shop.life)]
        disk.room = 60 * MB  # the outbox is only held back below 16
        shop.tell()
        assert shop.bytes_on_disk() < 100
        disk.room = 10**12
        shop.rush(100, SHORT, period_s=1)
    assert shop.recorded() == list(range(101, 201)) and shop.recorder.health().problem is None


def test_an_inspection_outlasts_a_disk_that_takes_no_writes(tmp_path, monkeypatch):
    def fail(path):
        raise OSError(errno.EIO, "Input/output error")

    with Shop(tmp_path / "p1") as shop:
        shop.strike(32)
        with monkeypatch.context() as broken:
            broken.setattr(files, "flush", fail)
            shop.strike(10)
            shop.inspect(55)
            shop.recorder_works = False
            assert shop.recorder.health().problem == "Recordings cannot be written: Input/output error."
        shop.strike(32)
    (life,) = read_lives(shop.folder)
    assert [(each.first, each.shift) for each in life.of_kind("inspection")] == [(42, 0)]
    assert life.span == (1, 74) and not list(shop.folder.rglob("*.partial"))


def test_hearing_never_waits_for_a_stuck_disk(tmp_path, monkeypatch):
    stuck, freed, stopping = threading.Event(), threading.Event(), threading.Event()
    monkeypatch.setattr(recorder, "QUEUE_BYTES", 2**20)
    with Shop(tmp_path / "p1") as shop:
        shop.tell()
        monkeypatch.setattr(files, "flush", lambda path: (stuck.set(), freed.wait()))
        shop.recorder_works = False
        thread = threading.Thread(target=shop.recorder.run, args=[stopping], daemon=True)
        thread.start()
        shop.rush(20, SHORT)
        wait_until(stuck.is_set)
        shop.rush(1000, SHORT)
        shop.inspect(70)
        health = shop.recorder.health()
        assert "too slow" in health.problem and health.dropped > 700
        freed.set()
        stopping.set()
        thread.join()
    assert len(shop.recorded()) == 1020 - health.dropped
    assert "inspection" in [each.kind for each in events_in(shop.folder / shop.life)]


def test_a_newer_format_is_left_untouched(tmp_path):
    with Shop(tmp_path / "p1") as shop:
        shop.strike(20)
    (shop.folder / layout.MARKER).write_text(json.dumps({"format": 2}))
    before = sorted(shop.folder.rglob("*"))
    with Shop(tmp_path / "p1") as shop:
        shop.strike(40)
    assert sorted(shop.folder.rglob("*")) == before
    assert "Upgrade" in shop.recorder.health().problem


def test_the_folder_may_be_deleted_under_a_running_agent(tmp_path):
    with Shop(tmp_path / "p1") as shop:
        shop.strike(40)
        shutil.rmtree(shop.folder)
        shop.strike(60)
    assert read_lives(shop.folder)[0].span[1] == 100 and shop.recorder.health().problem is None


def test_a_frame_too_large_for_the_quota_costs_nothing_else(tmp_path):
    with Shop(tmp_path / "p1", recordings={"max_mb": 1}) as shop:
        shop.strike(20)
        shop.photograph(pixels=np.random.default_rng(0).integers(0, 255, (600, 600, 3), np.uint8))
    assert "max_mb is too small" in shop.recorder.health().problem and len(shop.recorded()) == 20
