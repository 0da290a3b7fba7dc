import base64
import subprocess
import sys
import time
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families

from edge_agent.news import PartNews
from edge_agent.web import app, commands, page, server
from edge_agent.web.curve import MOST_POINTS
from edge_agent.web.history_file import FILE
from edge_agent.web.photo import describe_photo
from tests.agent.rig import simulated
from tests.mosquitto import wait_until
from tests.web.kit import MODEL, Jam, Press


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(page, "TICK_S", 0.02)


def metrics(press):
    families = text_string_to_metric_families(press.get("/metrics").text)
    return {sample.name.removeprefix("presswear_"): sample for each in families for sample in each.samples}


def curve_of(press, samples):
    seq = press.state.seq + 1
    press.hand(replace(simulated()[1][0], samples=samples))
    return wait_until(lambda: (curve := press.get("/api/curve").json)["message"]["seq"] == seq and curve)


def share_outside(channel):
    (time_ms, force), (band_ms, low, high) = np.transpose(channel["points"]), np.transpose(channel["band"])
    force = np.interp(band_ms, time_ms, force)
    return np.mean((force < low) | (force > high))


def test_the_curve_lies_in_its_envelope_until_the_stroke_is_faulty(tmp_path):
    good = simulated()[1][31].samples
    with Press(tmp_path) as press:
        press.show(30)
        curve = curve_of(press, good)
        (channel,) = curve["channels"]
        assert share_outside(channel) == 0
        peak_ms, peak = max(channel["points"], key=lambda point: point[1])
        assert peak == pytest.approx(curve["message"]["force"]["peak"], rel=0.01)
        assert [name for name, start, stop in channel["phases"] if start < peak_ms < stop] == ["blanking"]
        assert share_outside(curve_of(press, 1.8 * good)["channels"][0]) > 0.1
        assert share_outside(curve_of(press, 0 * good)["channels"][0]) > 0.1

        holed = good.copy()
        holed[0, :5] = holed[0, 400:420] = np.nan
        forces = [force for _, force in curve_of(press, holed)["channels"][0]["points"]]
        assert 0 < forces.count(None) <= 25
        assert curve_of(press, np.nan * good)["channels"] == []
        spiked = np.repeat(good, 50, axis=1)
        spiked[0, 20_001] = 5000
        points = curve_of(press, spiked)["channels"][0]["points"]
        assert len(points) <= MOST_POINTS and max(force for _, force in points) > 4500


def test_a_curve_is_made_only_on_request_and_once(tmp_path, monkeypatch):
    made, describe = [], app.describe_curve
    monkeypatch.setattr(app, "describe_curve", lambda news: made.append(news.message.seq) or describe(news))
    with Press(tmp_path) as press:
        press.strike(5)
        wait_until(lambda: press.get("/api/now").json["state"]["seq"] == 5)
        assert made == []
        assert len({press.get("/api/curve").text for _ in range(4)}) == 1 and len(made) == 1


def test_a_large_photo_is_shrunk_and_keeps_its_colours():
    pixels = np.full((1500, 2000, 3), (200, 40, 10), np.uint8)
    jpeg = base64.b64decode(describe_photo(PartNews(None, pixels))["jpeg"])
    shown = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    assert shown.shape == (480, 640, 3) and shown[0, 0] == pytest.approx((200, 40, 10), abs=3)


def test_requests_past_the_rate_wait_their_turn(monkeypatch):
    waits = []

    async def note(*arguments):
        waits.extend(each for each in arguments if each)

    monkeypatch.setattr(server, "time", SimpleNamespace(monotonic=lambda: 1000.0))
    monkeypatch.setattr(server, "asyncio", SimpleNamespace(sleep=note))
    paced = server.Paced(note)
    for _ in range(server.BURST + server.REQUESTS_PER_S):
        with pytest.raises(StopIteration):
            paced(None, None, None).send(None)
    assert waits[server.BURST - 2] < 0 and waits[-1] == pytest.approx(1.0)


def test_the_server_and_opencv_are_not_loaded_with_the_page():
    heavy = {"uvicorn", "starlette", "prometheus_client", "cv2"}
    code = f"import sys, edge_agent.web.page; print({heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_metrics_leave_out_what_is_not_known(tmp_path):
    tool = 'die "12"\\n'
    with Press(tmp_path, model=MODEL["model"], tool=tool) as press:
        before = metrics(press)
        assert not {"wear", "remaining_strokes", "peak_force", "camera_connected"} & set(before)
        assert before["strokes_total"].value == 0 and before["pipeline_up"].value == 1
        wear = press.show(30).wear
        after = metrics(press)
        assert (after["wear"].value, after["remaining_strokes"].value) == (wear.value, wear.remaining_strokes)
        labels = {"press": "p7", "tool": tool, "station": "main", "quantity": "edge_radius", "unit": "um"}
        assert after["wear"].labels == labels and after["simulated"].value == 1


def test_commands_are_applied_once_and_only_where_they_were_meant(tmp_path):
    with Press(tmp_path) as press:
        assert press.post("regrind", id="tap", tool="default").json["ok"]
        life = press.get("/api/now").json["state"]["life"]
        assert press.post("regrind", id="tap", tool="default").json["repeated"]
        assert "default is mounted" in press.post("regrind", tool="die-9").json["message"]
        assert "not for this press" in press.post("regrind", press="p8").text
        assert "does not take" in press.post("export_tool").text
        assert "not valid" in press.post("inspect", wear=-1, unit="um").text
        assert press.state.life == life
    with Press(tmp_path, {"commands": False}) as press:
        assert press.post("regrind").status == 403 and press.state.life == life


def test_a_stuck_pipeline_fails_the_probe_and_applies_no_command_late(tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "PATIENCE_S", 0.1)
    with Press(tmp_path) as press:
        life = press.state.life
        with Jam(press, monkeypatch):
            wait_until(lambda: press.get("/healthz").status == 503)
            assert metrics(press)["pipeline_up"].value == 0
            assert press.post("regrind").status == 504
            time.sleep(0.05)
        assert press.state.life == life and press.get("/healthz").status == 200


def test_a_standing_press_keeps_the_pulse_going(tmp_path, monkeypatch):
    pulses = []
    monkeypatch.setattr(page.Heard, "pulse", lambda _: pulses.append(1))
    with Press(tmp_path):
        pulses.clear()
        wait_until(lambda: len(pulses) >= 2, timeout_s=9)


def test_the_history_outlives_a_restart_and_a_change_of_tool(tmp_path):
    def trace():
        return press.get("/api/history").json["traces"]["main"]

    with Press(tmp_path, **MODEL) as press:
        values = {state.stroke: state.wear.value for state in (press.show(10) for _ in range(3))}
        press.post("inspect", wear=30, unit="um")
        press.show(1)
        assert not (tmp_path / "state" / FILE).exists()
    with Press(tmp_path, **MODEL) as press:
        press.post("mount", tool="other")
        assert [point[0] for point in trace()["points"]] == [0]
        press.post("mount", tool="default")
        kept = {point[0]: point[1] for point in trace()["points"]}
        assert (kept[10], kept[20]) == (values[10], values[20])
        assert [30, "inspection", "Station main was measured at 30 um."] in trace()["marks"]
