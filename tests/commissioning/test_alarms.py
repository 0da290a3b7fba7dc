import socket
from dataclasses import replace

import pytest

from edge_agent.acquisition.report import DeviceHealth
from edge_agent.acquisition.sensors import ChannelHealth, Finding
from edge_agent.service import health
from tests.agent.rig import HandSource, Rig
from tests.mosquitto import wait_until

SOUND = DeviceHealth(True, None, None, 1000.0, 1000.2, (ChannelHealth("ch0", 0.5, 0.6, None, ()),), 0, {})


def finding(message, *kinds):
    findings = tuple(Finding(kind, message) for kind in kinds)
    return replace(SOUND, channels=(replace(SOUND.channels[0], findings=findings),))


def test_sensor_faults_are_alarms_of_the_agent_and_raised_once(tmp_path, monkeypatch, mosquitto, mes):
    def show(device, *alarms):
        monkeypatch.setattr(HandSource, "health", lambda _self: device)
        wait_until(lambda: rig.state.alarms == alarms)

    with Rig(tmp_path, {"url": mosquitto.url}) as rig:
        show(finding("2 % a minute.", "drift"), "sensor_drift")
        assert not rig.health.ok and rig.health.source.sensors[0].findings == {"drift": "2 % a minute."}
        show(finding("3 % a minute.", "drift", "dead"), "sensor_dead", "sensor_drift")
        lost = replace(SOUND, connected=False, cause="unplugged", fault="Gone.", channels=())
        show(lost, "device_lost", "sensor_dead", "sensor_drift")
        show(finding("Too much.", "saturated"), "sensor_saturated")
        show(SOUND)
        wait_until(lambda: mes.latest("alarm/sensor_saturated").get("active") is False)
    assert [(m["active"], m["tool"]) for m in mes.messages("alarm/sensor_drift")] == [
        (True, None),
        (False, None),
    ]


@pytest.mark.parametrize("client_id", [{}, {"client_id": "other"}], ids=["thrown off", "side by side"])
def test_two_boxes_with_one_name_both_raise_an_alarm(tmp_path, monkeypatch, mosquitto, client_id):
    monkeypatch.setattr("edge_agent.service.worker._REPORT_S", 0.5)
    with Rig(tmp_path / "one", {"url": mosquitto.url}) as one:
        with Rig(tmp_path / "two", {"url": mosquitto.url} | client_id) as two:
            wait_until(lambda: one.state.alarms == two.state.alarms == ("duplicate_press",), 120)
            assert any("press p7" in each and socket.gethostname() in each for each in two.health.problems)
        monkeypatch.setattr(health, "_NAMESAKE_GONE_S", 0.1)
        wait_until(lambda: not one.state.alarms)


def test_under_sparkplug_the_shared_name_is_given_as_a_cause(tmp_path, mosquitto):
    mqtt = {"url": mosquitto.url, "sparkplug": {"group": "plant"}}
    with Rig(tmp_path / "one", mqtt) as one, Rig(tmp_path / "two", mqtt):
        wait_until(lambda: "share a press name" in (one.health.broker.last_problem or ""), 120)


def test_a_box_that_takes_over_from_another_raises_none(tmp_path, mosquitto, mes):
    for box in ("old", "new", "new"):
        with Rig(tmp_path / box, {"url": mosquitto.url}) as rig:
            wait_until(lambda now=rig: mes.latest("health").get("run") == now.health.run)
    assert not mes.messages("alarm/duplicate_press") and not mes.messages("alarm/device_lost")
    assert "alarm" not in [event["kind"] for event in mes.messages("event")]
