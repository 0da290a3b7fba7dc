"""A camera or a model that misbehaves."""

import threading
import tomllib
import weakref
from importlib.metadata import entry_points
from itertools import count

import numpy as np
import pytest

from edge_agent.cameras import grabber
from edge_agent.cameras.base import CameraFault, Shot
from edge_agent.cameras.folder import FolderCamera
from edge_agent.types import Sighting
from tests.cameras.kit import MarkReader, Watching, mark_of, marked, settings_of, stroke_news


@pytest.fixture
def watch(monkeypatch):
    """With `shots` as the driver."""

    def start(shots, **keys):
        monkeypatch.setattr(FolderCamera, "shots", lambda _, link: shots(link))
        return Watching(kind="folder", path="unused", **keys)

    return start


def idle(link):
    while not link.stopping.wait(0.01):
        yield None


@pytest.mark.parametrize("entry", entry_points(group="presswear.cameras"), ids=lambda entry: entry.name)
def test_each_cameras_example_loads(entry):
    assert settings_of(**tomllib.loads(entry.load().EXAMPLE)["camera"]).kind == entry.name


def test_a_hung_driver_is_a_fault_and_holds_up_neither_the_news_nor_the_stop(watch, monkeypatch):
    monkeypatch.setattr(grabber, "HUNG_S", 0.05)
    monkeypatch.setattr("edge_agent.cameras.line._CLOSING_S", 0.05)
    freed = threading.Event()

    def hung(_):
        freed.wait()
        yield None

    with watch(hung, has_strokes=True) as watching:
        for seq in range(1, 1000):
            watching.line.hear(stroke_news(seq, watching.now()))
        assert "does not answer" in watching.wait(lambda: watching.health.fault)
    assert any(thread.name == "camera-driver" for thread in threading.enumerate())
    freed.set()


def test_a_slow_model_costs_frames_but_neither_memory_nor_strokes(watch):
    freed, alive, most_alive = threading.Event(), weakref.WeakValueDictionary(), []

    class Slow(MarkReader):
        def see(self, pixels):
            freed.wait()
            return super().see(pixels)

    def flood(link):
        for number in range(40):
            alive[number] = pixels = np.zeros((3648, 3648, 3), np.uint8)
            pixels[0] = number + 10
            most_alive.append(len(alive))
            yield Shot(link.now(), lambda pixels=pixels: pixels, pixels)
        yield from idle(link)

    with watch(flood, model=Slow()) as watching:
        watching.wait(lambda: watching.health.dropped >= 38)
        freed.set()
        watching.wait(lambda: watching.health.photos + watching.health.dropped == 40)
    assert max(most_alive) <= 3 and sum(part.elapsed for part in watching.parts) == 40


def test_the_strokes_of_a_photo_that_the_pipeline_had_no_room_for_go_with_the_next(watch):
    offered = []

    def three(link):
        yield from (Shot(link.now(), lambda n=n: marked(n)) for n in range(3))
        yield from idle(link)

    with watch(three, deliver=lambda part, _: offered.append(part.elapsed) or len(offered) > 1) as watching:
        watching.wait(lambda: watching.health.photos == 2)
    assert offered == [1, 2, 1] and watching.health.dropped == 1


def test_retries_back_off_and_a_flapping_camera_is_one_alarm(watch, monkeypatch):
    pauses, faults, tries = [], [], count()

    def flapping(link):
        monkeypatch.setattr(link.stopping, "wait", pauses.append)
        faults.append(watching.health.fault)
        yield None
        if (number := next(tries)) == 9:
            link.stopping.set()
        raise CameraFault("Unplugged." if number % 2 else "Busy.")

    with (watching := watch(flapping)):
        watching.wait(lambda: len(pauses) == 10)
    assert faults == [None, None] + ["Unplugged."] * 8
    assert pauses == [0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 5, 5, 5, 5]


def test_a_silent_free_camera_is_a_fault(watch, monkeypatch):
    monkeypatch.setattr(grabber, "SILENCE_S", 0.02)
    with watch(idle, trigger="free") as watching:
        assert "sends no frames" in watching.wait(lambda: watching.health.fault)


def test_a_bug_in_a_driver_is_not_hidden(watch):
    with pytest.raises(ZeroDivisionError), watch(lambda _: 1 / 0) as watching:
        watching.wait(lambda: False)


def test_photos_that_pass_among_many_of_the_wrong_scale_are_flagged_too(watch):
    wrong = {3, *range(30, 60, 2)}

    class Doubtful(MarkReader):
        def see(self, pixels):
            return Sighting(quality=("wrong_scale",)) if mark_of(pixels) in wrong else super().see(pixels)

    def hundred(link):
        yield from (Shot(link.now(), lambda n=n: marked(n)) for n in range(100))
        yield from idle(link)

    with watch(hundred, model=Doubtful()) as watching:
        watching.wait(lambda: len(watching.parts) == 100)
    flagged = [number for number, mark in enumerate(watching.marks) if mark is None]
    assert flagged == [3, 30, 32, 34, 36, *range(38, 70)]
