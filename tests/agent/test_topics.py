import json
import subprocess
import sys
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft7Validator

from edge_agent.messages.schemas import documents
from edge_agent.messages.stroke import Force
from edge_agent.service import worker
from tests.agent.rig import BUNDLE, EDGE_AGENT, Rig, write_config
from tests.mosquitto import Subscriber, wait_until

ROOT = Path(__file__).parents[2]


def published(name):
    return json.loads((ROOT / "docs" / "schemas" / name).read_text())


def test_the_published_schemas_are_current():
    """If not, run: edge-agent schemas docs/schemas"""
    for name, document in documents().items():
        assert published(name) == document
        Draft7Validator.check_schema(document)


def test_health_is_repeated_while_nothing_changes(tmp_path, mosquitto, mes, monkeypatch):
    monkeypatch.setattr(worker, "_REPORT_S", 0.15)
    monkeypatch.setattr(worker, "_UPKEEP_S", 3600)
    with Rig(tmp_path, {"url": mosquitto.url}):
        wait_until(lambda: len(mes.messages("health")) >= 6, what="six health messages")


def test_real_traffic_fits_the_asyncapi_document(tmp_path, mosquitto, mes):
    mqtt = {"url": mosquitto.url, "commands": True}
    camera = {"kind": "simulator", "seed": 3, "every": 5}
    with Rig(tmp_path / "one", mqtt, model=str(BUNDLE), new_tool=True, camera=camera) as rig:
        rig.strike(40)
        wait_until(lambda: mes.latest("part").get("wear", {}).get("camera"), what="the camera's estimate")
        rig.do("mount", tool="worn", wear=230, unit="um")
        for command in ("status", "export_tool", "undo_regrind"):
            mes.publish("presswear/v1/p7/command", {"id": command, "command": command})
        wait_until(lambda: len(mes.messages("reply")) == 3)
    assert "stations" not in mes.latest("stroke")
    with Rig(tmp_path / "two", mqtt, stations=2, tools={"default": {"stations": {"a": {}, "b": {}}}}) as rig:
        rig.strike(3)
        wait_until(lambda: len(mes.latest("stroke").get("stations", ())) == 2)
    api, seen = published("asyncapi.json"), set()
    for topic, payload, _ in mes.received:
        name = topic.split("/")[3]
        channel = api["channels"][name]
        assert channel["address"].format(press="p7", name=topic.split("/")[-1]) == topic
        schema = published(channel["messages"][name]["payload"]["schema"]["$ref"])

        Draft7Validator(schema).validate(json.loads(payload))
        seen.add(name)
    assert seen == api["channels"].keys()
    assert not Draft7Validator(published("stroke.json")).is_valid(mes.latest("stroke") | {"seq": None})
    with Subscriber(mosquitto.port) as late:
        late.publish("end/of/retained/end", b"{}")
        wait_until(lambda: late.messages("end"))
    retained = {topic.split("/")[3] for topic, _, is_retained in late.received if is_retained}
    assert retained == {name for name, use in api["operations"].items() if use["bindings"]["mqtt"]["retain"]}


@given(st.floats())
def test_numbers_are_short_and_never_nan(value):
    peak = json.loads(Force(peak=value, reverse=None, unit=None).encode(), parse_constant=int)["peak"]
    assert peak is None or abs(peak - value) <= 1e-4 * abs(value) or abs(value) > 1e308


def test_the_will_says_offline_and_each_connect_says_online(tmp_path, mosquitto, mes):
    config = write_config(tmp_path, {"kind": "simulator", "speed": 50}, {"url": mosquitto.url})
    for ending, code in (("kill", -9), ("terminate", 0)):
        before = len(mes.unique("stroke"))
        with subprocess.Popen([*EDGE_AGENT, "run", "--config", config]) as agent:
            try:
                wait_until(lambda at=before: len(mes.unique("stroke")) > at + 10)
                assert mes.latest("status")["online"]
            finally:
                getattr(agent, ending)()
        assert agent.returncode == code
        wait_until(lambda: not mes.latest("status")["online"])
    strokes = mes.unique("stroke")
    assert [m["seq"] for m in strokes] == [m["stroke"] for m in strokes] == list(range(1, len(strokes) + 1))
    (gap,) = [event for event in mes.unique("event") if event["kind"] == "gap"]
    assert gap["detail"]["cause"] == "restart" and gap["detail"]["duration_s"] > 0
    assert [m["stroke"] for m in strokes if "gap" in m["quality"]] == [gap["stroke"] + 1]


def test_the_example_subscriber_removes_duplicates_and_names_gaps(mosquitto, mes):
    command = [sys.executable, ROOT / "examples" / "subscriber.py", "127.0.0.1", str(mosquitto.port)]

    def send(seq, retain=False):
        stroke = {"press": "p7", "seq": seq, "tool": "die", "wear": {"value": 20.0}}
        mes.publish("presswear/v1/p7/stroke", stroke, retain)

    send(1, retain=True)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as example:
        try:
            lines = [example.stdout.readline()]
            for seq in (2, 1, 2, 5, 3, 3, 6):
                send(seq)
            lines += [example.stdout.readline() for _ in range(4)]
        finally:
            example.kill()
        assert [int(line.split()[1]) for line in lines] == [1, 2, 5, 3, 6]
        assert "3 to 4 are missing" in example.stderr.read()
