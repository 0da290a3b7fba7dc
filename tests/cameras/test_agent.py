"""Through the real agent and Mosquitto."""

import os
import time
from dataclasses import replace

import pytest

from edge_agent.cameras import grabber
from edge_agent.cameras.moments import cut_time_s
from edge_agent.commissioning.check import camera as camera_check
from edge_agent.commissioning.check.survey import survey
from edge_agent.messages.camera import CameraHealth
from edge_agent.service.press import Press
from edge_agent.types import Gap
from tests.agent.rig import BUNDLE, HandSource, Rig, simulated, toml, write_config
from tests.cameras.kit import MarkReader, drop, settings_of, video
from tests.mosquitto import wait_until

PERIOD_S, DELAY_MS = 0.2, 330


@pytest.fixture
def camera(tmp_path, monkeypatch):
    monkeypatch.setattr(grabber, "STEADY_S", 0.1)
    monkeypatch.setattr(Press, "vision_of", lambda *_: MarkReader())
    monkeypatch.setattr(MarkReader, "id", None)  # the pipeline takes no label from a bundle that it lacks
    (tmp_path / "pictures").mkdir()
    return {"kind": "folder", "path": "pictures", "settle_ms": 0, "delay_ms": DELAY_MS, "stale_s": 600}


@pytest.fixture
def own_times(monkeypatch):
    """Strokes keep the times that the test gives them, so that a busy machine moves nothing."""

    def measure(source, start):
        while not start.stopping.wait(0.01):
            while not source._handed.empty():
                yield source._handed.get(), None

    monkeypatch.setattr(HandSource, "measure", measure)


def run_press(rig, began_s, turns, unseen=(), no_frame=()):
    """A frame's mark is its turn of the press."""
    signal, strokes = simulated()
    (staging := rig.folder / "staging").mkdir()
    for turn in turns:
        stroke = replace(strokes[turn], time_s=0.0, period_s=None if turn - 1 in unseen else PERIOD_S)
        cut_s = began_s + turn * PERIOD_S
        stroke = replace(stroke, time_s=cut_s - cut_time_s(stroke, signal.sample_rate_hz))
        rig.hand(Gap(cut_s, PERIOD_S, "unplugged") if turn in unseen else stroke)
        if turn not in no_frame:
            os.utime(drop(staging, turn), (0, cut_s + DELAY_MS / 1000 + 0.01 * (turn % 3 - 1)))
    staging.rename(rig.folder / "pictures" / f"from-{turns[0]}")


def parts(mes):
    return [(int(part["label"]), part["stroke_seq"]) for part in mes.unique("part")]


def test_both_sensors_each_photo_names_its_stroke_through_a_gap_and_an_outage(
    tmp_path, mosquitto, mes, camera, own_times
):
    began_s = time.time() - 60
    with Rig(tmp_path, {"url": mosquitto.url}, camera=camera) as rig:
        wait_until(lambda: rig.health.camera.connected)
        run_press(rig, began_s, range(1, 13), unseen={6, 7}, no_frame={3})
        wait_until(lambda: len(parts(mes)) >= 8)
        assert parts(mes) == [(1, 1), (2, 2), (4, 4), (5, 5), (9, 7), (10, 8), (11, 9), (12, 10)]
        health = wait_until(lambda: (health := rig.health.camera).unpaired == 3 and health)
        assert health.measured_delay_ms == pytest.approx(DELAY_MS, abs=11)

        (tmp_path / "pictures").rename(tmp_path / "away")
        wait_until(lambda: mes.latest("alarm/camera_lost").get("active"))
        (tmp_path / "away").rename(tmp_path / "pictures")
        wait_until(lambda: not mes.latest("alarm/camera_lost")["active"])
        run_press(rig, began_s, range(13, 16))
        wait_until(lambda: parts(mes)[-1] == (15, 13))
    strokes = {stroke["seq"]: stroke for stroke in mes.unique("stroke")}
    for part in mes.unique("part"):
        assert all(part[key] == strokes[part["stroke_seq"]][key] for key in ("tool", "life", "stroke"))


def test_force_goes_on_beside_a_camera_that_was_never_there(tmp_path, camera):
    with Rig(tmp_path, camera=camera | {"path": "absent"}) as rig:
        wait_until(lambda: "camera_lost" in rig.state.alarms)
        assert rig.strike(30).seq == 30 and not rig.health.ok


@pytest.mark.parametrize("source", ["simulator", "none"])
def test_the_shipped_bundle_labels_the_parts_of_a_fast_simulated_press(tmp_path, mosquitto, mes, source):
    rig, fast = Rig(tmp_path), {"speed": 100.0}
    source = {"kind": source} | (fast if source == "simulator" else {})
    table = {"kind": "simulator", "every": 10} | fast
    write_config(tmp_path, source, {"url": mosquitto.url}, camera=table, model=str(BUNDLE), new_tool=True)
    with rig:
        wait_until(lambda: sum(part["label"] is not None for part in mes.unique("part")) >= 3)
    assert all(part["stroke"] % 10 == 0 and part["model"] for part in mes.unique("part"))


def test_force_only(tmp_path):
    with Rig(tmp_path) as rig:
        assert rig.strike(3).seq == 3 and rig.health.camera is None


def test_camera_only_counts_strokes_by_its_triggers_and_is_checked_through_the_agent(
    tmp_path, mosquitto, mes, camera
):
    rig = Rig(tmp_path)
    write_config(tmp_path, {"kind": "none"}, {"url": mosquitto.url}, camera=camera | {"every": 3})
    with rig:
        wait_until(lambda: rig.health.camera.connected)
        lines = survey(rig.config, 0)
        assert "Running" in next(line for line in lines if line.subject == "agent").finding
        for number in range(1, 10):
            os.utime(drop(tmp_path, number), (0, time.time() - 1 + number / 100))
            (tmp_path / f"{number}.png").rename(tmp_path / "pictures" / f"{number}.png")
        wait_until(lambda: len(parts(mes)) == 3)
        line = next(line for line in lines if line.subject == "camera")
    assert parts(mes) == [(3, None), (6, None), (9, None)] and not mes.unique("stroke")
    assert [part["stroke"] for part in mes.unique("part")] == [3, 6, 9]
    assert (line.verdict, line.finding) == ("ok", "folder gave 9 frames of 64 x 64 pixels.")


def test_the_check_runs_a_camera_itself_and_skips_the_force(tmp_path):
    table = {"kind": "opencv", "file": video(tmp_path / "a.avi", [1, 2]), "loop": True}
    (config := tmp_path / "agent.toml").write_text(f'press = "p7"\ncamera = {toml(table)}\n')
    lines = wait_until(
        lambda: (found := {x.subject: x for x in survey(config, 0.3)})["camera"].verdict == "ok" and found
    )
    assert lines["device"].verdict == "skip" and not {"strokes", "speed", "pairing"} & set(lines)
    assert not (tmp_path / "state").exists()


@pytest.mark.parametrize(
    ("change", "verdicts", "words"),
    [
        ({}, "ok ok", "measures 41 ms"),
        ({"fault": "Unplugged."}, "FAIL ok", "Unplugged."),
        ({"frames": 0}, "warn", "no frame came"),
        ({"flagged": 50}, "FAIL ok", "50 were flagged"),
        ({"unreadable": 9}, "warn ok", "9 were unreadable"),
        ({"flagged": 9, "unreadable": 1}, "warn ok", "10 were flagged or unreadable"),
        ({"dropped": 30}, "warn ok", "no time or room for 30"),
        ({"photos": 30, "unpaired": 20, "restart_delay_ms": 161}, "ok warn", "161 ms in all"),
        ({"photos": 0, "unpaired": 50}, "ok FAIL", "delay_ms = 0"),
        ({"kind": "basler"}, "warn", "Restart it"),
    ],
)
def test_each_finding_of_the_check_has_its_line(change, verdicts, words):
    first = CameraHealth(kind="folder", simulated=False, connected=True, fault=None, unusable=None)
    last = first.model_copy(
        update={"frames": 50, "photos": 50, "measured_delay_ms": 41, "jitter_ms": 2} | change
    )
    lines = list(
        camera_check.through_agent(settings_of(kind="folder", path="x"), first, last, has_strokes=True)
    )
    assert " ".join(line.verdict for line in lines) == verdicts and words in " ".join(map(str, lines))
