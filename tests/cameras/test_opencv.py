import re

import pytest

from edge_agent.cameras import grabber
from edge_agent.errors import InputError
from tests.agent.rig import ask_agent, write_config
from tests.cameras.kit import Watching, settings_of, video
from tests.cameras.rtsp import RtspCamera
from tests.commissioning.kit import process
from tests.mosquitto import wait_until


def test_a_video_plays_once_at_its_own_rate_and_only_a_repeated_picture_is_frozen(tmp_path):
    with Watching(
        kind="opencv", file=video(tmp_path / "a.avi", [1, 2, 2, 3, 1]), interval_s=0.01
    ) as watching:
        watching.wait(lambda: "has ended" in (watching.health.fault or "") and len(watching.parts) == 5)
    assert watching.marks == [1, 2, None, 3, 1] and watching.parts[2].sighting.quality == ("frozen",)
    assert watching.parts[4].time_s - watching.parts[0].time_s == pytest.approx(0.08, abs=1e-4)


def test_a_loop_is_not_frozen_even_where_each_photo_is_the_same(tmp_path):
    file = video(tmp_path / "a.avi", [1, 2])
    with Watching(kind="opencv", file=file, loop=True, interval_s=0.0399) as watching:
        watching.wait(lambda: len(watching.parts) >= 5)
    assert watching.marks[:5] == [1] * 5 and {part.elapsed for part in watching.parts} == {0}


def test_a_frozen_camera_raises_its_alarm(tmp_path):
    with Watching(kind="opencv", file=video(tmp_path / "a.avi", [1] * 30, 100), interval_s=0.01) as watching:
        assert "same as the one before" in watching.wait(lambda: watching.health.unusable)


@pytest.mark.parametrize(
    ("key", "words"),
    [("device", "no V4L2 camera"), ("file", "cannot be read as a video"), ("url_file", "must be rtsp")],
)
def test_what_is_absent_or_no_camera_is_named(tmp_path, key, words):
    with Watching(kind="opencv", **{key: str(tmp_path / "thing")}) as watching:
        assert re.search("does not exist|No such file", watching.wait(lambda: watching.health.fault))
    (tmp_path / "thing").write_text("text")
    with Watching(kind="opencv", **{key: str(tmp_path / "thing")}) as watching:
        assert words in watching.wait(lambda: watching.health.fault)


def test_an_rtsp_stream_has_true_times_and_comes_back(tmp_path, monkeypatch):
    monkeypatch.setattr(grabber, "STEADY_S", 0.1)
    with RtspCamera("admin:hunter2") as camera:
        (tmp_path / "url").write_text(f"rtsp://admin:hunter2@127.0.0.1:{camera.port}/parts\n")
        with Watching(kind="opencv", url_file=str(tmp_path / "url"), interval_s=0.01) as watching:
            watching.wait(
                lambda: any(p.time_s < camera.sent_s[int(p.sighting.label)] + 0.01 for p in watching.parts)
            )
            camera.plugged = False
            assert "hunter2" not in watching.wait(lambda: watching.health.fault)
            camera.plugged, before = True, len(watching.parts)
            watching.wait(lambda: watching.health.connected and len(watching.parts) > before)
    assert all(part.time_s > camera.sent_s[int(part.sighting.label)] - 0.01 for part in watching.parts)
    assert watching.marks == sorted(set(watching.marks))


def test_a_refused_password_is_in_nothing_that_the_agent_writes(tmp_path):
    """In a process of its own, since FFmpeg and OpenCV write to standard error by themselves."""
    with RtspCamera("admin:other") as camera, (tmp_path / "log").open("w") as log:
        table = {"kind": "opencv", "url": f"rtsp://admin:hunter2@127.0.0.1:{camera.port}/parts"}
        with process(write_config(tmp_path, {"kind": "none"}, camera=table), stderr=log, stdout=log) as agent:
            wait_until(lambda: "Alarm camera_lost" in (tmp_path / "log").read_text(), 90)
            status = ask_agent(tmp_path, "status").encode()
            agent.terminate()
            assert agent.wait(30) == 0
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".toml"]
    assert b"user and password" in status and len(written) > 1
    assert b"hunter2" not in b"".join([status, repr(settings_of(**table)).encode(), *written])


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"url": "admin:hunter2@camera"},
        {"url": "rtsp://admin:hunter2@camera", "file": "a.avi"},
        {"url": "rtsp://admin:hunter2@camera", "width": 640},
        {"device": "video", "loop": True},
        {"device": "video", "trigger": "hardware"},
    ],
)
def test_a_table_that_cannot_work_is_refused_without_its_password(keys):
    with pytest.raises(InputError, match="camera") as refusal:
        settings_of(kind="opencv", **keys)
    assert "hunter2" not in str(refusal.value)
