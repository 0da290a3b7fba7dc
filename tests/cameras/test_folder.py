import os
import shutil
import threading
import time

import cv2
import numpy as np
import pytest

from edge_agent.cameras import arrivals, grabber, listing
from edge_agent.cameras.base import CameraFault, Link
from edge_agent.cameras.folder import FolderCamera
from edge_agent.errors import InputError
from tests.cameras.kit import Watching, drop, mark_of, marked, settings_of


class Hurried(threading.Event):
    """Waiting moves the clock, and takes no time."""

    ahead_s = 0.0

    def wait(self, seconds):
        self.ahead_s += seconds


class Folder:
    def __init__(self, path, **keys):
        self._clock = clock = Hurried()
        self.now = lambda: time.time() + clock.ahead_s
        camera = FolderCamera(settings_of(kind="folder", path=str(path), **keys))
        self._shots = camera.shots(Link(self.now, clock, True, None, None))
        self.shots(0.5)

    def shots(self, seconds=1.6):
        until_s, found = self._clock.ahead_s + seconds, []
        while self._clock.ahead_s < until_s:
            found.append(next(self._shots))
        return list(filter(None, found))

    def marks(self):
        return [mark_of(shot.read()) for shot in self.shots()]


def test_only_new_pictures_count_in_the_order_of_their_times_and_none_is_deleted(tmp_path):
    drop(tmp_path, 1)
    folder = Folder(tmp_path)
    (day := tmp_path / "2027" / "01").mkdir(parents=True)
    for number, path in enumerate(
        [drop(day, 2, "z.JPG"), drop(tmp_path, 3, "a.bmp"), drop(tmp_path, 4, "ä\n.png")]
    ):
        os.utime(path, (0, time.time() - 1 + number / 10))
    drop(tmp_path, 5, ".hidden.png")
    (tmp_path / "result.txt").write_text("OK")
    (tmp_path / "link.png").symlink_to(tmp_path / "1.png")
    os.mkfifo(tmp_path / "pipe.png")
    assert folder.marks() == [2, 3, 4] and folder.marks() == []
    assert len(list(tmp_path.iterdir())) == 8
    shutil.rmtree(day.parent)
    drop(tmp_path, 6)
    assert folder.marks() == [6]


def test_a_renamed_file_counts_once(tmp_path):
    folder = Folder(tmp_path)
    drop(tmp_path, 1).rename(tmp_path / "1.png.part")
    assert folder.marks() == []
    (tmp_path / "1.png.part").rename(tmp_path / "1.png")
    assert folder.marks() == [1]
    (tmp_path / "1.png").rename(tmp_path / "1-ok.png")
    assert folder.marks() == []


def test_a_half_written_file_is_never_a_photo_and_its_time_is_doubted(tmp_path):
    folder, path = Folder(tmp_path), tmp_path / "1.jpg"
    whole = cv2.imencode(".jpg", marked(1, 256))[1].tobytes()
    path.write_bytes(whole[: len(whole) // 2])
    os.utime(path, (0, time.time() - 3))
    (early,) = folder.shots()
    with pytest.raises(InputError):
        early.read()
    path.write_bytes(whole)
    (late,) = folder.shots()
    assert mark_of(late.read()) == 1 and late.doubt_s > 1 and early.triggers + late.triggers == 1


def test_a_name_that_is_written_over_gives_each_picture_under_its_own_time(tmp_path):
    os.utime(drop(tmp_path, 1, "latest.bmp"), (0, time.time() - 9))
    folder = Folder(tmp_path)
    os.utime(drop(tmp_path, 2, "latest.bmp"), (0, time.time() - 1))
    (overtaken,) = folder.shots()
    drop(tmp_path, 3, "latest.bmp")
    with pytest.raises(InputError, match="changed before it was read"):
        overtaken.read()
    assert folder.marks() == [3]


def test_coarse_times_and_a_clock_that_is_ahead_are_doubted(tmp_path):
    folder = Folder(tmp_path)
    for number, time_s in enumerate([int(time.time()) - 5, time.time() - 1, time.time() + 60]):
        os.utime(drop(tmp_path, number), (0, time_s))
    assert [shot.doubt_s for shot in folder.shots()] == [2, 0, np.inf]


def test_a_full_folder_is_listed_without_a_look_at_each_file(tmp_path, monkeypatch):
    for number in range(3000):
        (tmp_path / f"old-{number}.png").touch()
    monkeypatch.setattr(arrivals, "FOLLOWED", 5)
    looked_at, stamp_of = set(), arrivals.stamp_of
    monkeypatch.setattr(arrivals, "stamp_of", lambda path: looked_at.add(path) or stamp_of(path))
    folder = Folder(tmp_path)
    drop(tmp_path, 7)
    assert [mark_of(shot.read()) for shot in folder.shots(2)] == [7] and len(looked_at) == 6
    monkeypatch.setattr(listing, "MOST_NAMES", 1000)
    with pytest.raises(CameraFault, match="too many files"):
        Folder(tmp_path)


def test_delete_keeps_the_newest_and_all_that_were_there_before(tmp_path, monkeypatch):
    monkeypatch.setattr(arrivals, "FOLLOWED", 2)
    drop(tmp_path, 0)
    folder = Folder(tmp_path, delete=True)
    for number in range(1, 6):
        drop(tmp_path, number)
        assert folder.marks() == [number]
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["0", "4", "5"]


def test_stale_frozen_dark_and_damaged_pictures_give_no_label_and_lose_no_stroke(tmp_path):
    with Watching(kind="folder", path=str(tmp_path), settle_ms=0) as watching:
        watching.ready()
        (staging := tmp_path / ".staging").mkdir()
        paths = [drop(staging, mark, f"{n}.png") for n, mark in enumerate([9, 1, 1, 0, 0, 2])]
        cv2.imwrite(str(paths[3]), np.zeros((64, 64), np.uint8))
        paths[4].write_bytes(b"no picture")
        for n, path in enumerate(paths):
            os.utime(path, (0, time.time() - (0.1 if n else 600) + n / 100))
        staging.rename(tmp_path / "batch")
        watching.wait(lambda: watching.health.photos == 5)
    assert [part.sighting.quality for part in watching.parts] == [("stale",), (), ("frozen",), ("dark",), ()]
    assert watching.marks == [None, 1, None, None, 2]
    assert [(part.elapsed, part.cut) for part in watching.parts] == [(1, None)] * 4 + [(2, None)]
    assert (watching.health.flagged, watching.health.unreadable) == (3, 1)


def test_a_folder_that_goes_away_is_a_fault_until_it_is_back(tmp_path, monkeypatch):
    monkeypatch.setattr(grabber, "STEADY_S", 0.1)
    (folder := tmp_path / "share").mkdir()
    drop(folder, 1)
    with Watching(kind="folder", path=str(folder), model=None) as watching:
        watching.ready()
        folder.rename(tmp_path / "away")
        assert "No such file" in watching.wait(lambda: watching.health.fault)
        drop(tmp_path / "away", 2)
        (tmp_path / "away").rename(folder)
        watching.wait(lambda: watching.health.connected and watching.parts)
    assert [(part.model, part.sighting.quality) for part in watching.parts] == [(None, ())]
