"""What the agent sends is decoded by pysparkplug, which needs an environment of its own."""

import json
import os
import subprocess

import pytest

from tests.agent.rig import BUNDLE, Rig
from tests.mosquitto import wait_until

DECODE = """
import json, sys
import pysparkplug as sp
kinds = dict(NBIRTH=sp.NBirth, DBIRTH=sp.DBirth, NDATA=sp.NData, DDATA=sp.DData, NDEATH=sp.NDeath)
births = {}
for topic, payload in json.load(sys.stdin):
    kind = sp.Topic.from_str(topic).message_type.value
    message = kinds[kind].decode(bytes.fromhex(payload))
    metrics = [message.bd_seq_metric] if kind == "NDEATH" else message.metrics
    if kind.endswith("BIRTH"):
        births[kind[0]] = message
    elif kind.endswith("DATA"):
        assert all(births[kind[0]].get_dtype(m.name) == m.datatype for m in metrics)
    assert all(m.timestamp and m.is_null == (m.value is None) for m in metrics)
    print(json.dumps(dict(
        kind=kind, seq=getattr(message, "seq", None), historical=metrics[0].is_historical,
        time_ms=metrics[0].timestamp, values={m.name: m.value for m in metrics},
    ), default=str))
"""
REBIRTH = """
import pysparkplug as sp
metric = sp.Metric(1, "Node Control/Rebirth", sp.DataType.BOOLEAN, value=True)
print(sp.NCmd(1, (metric,)).encode(include_dtypes=True).hex())
"""


def judge(script, given=""):
    if not (python := os.environ.get("PRESSWEAR_SPARKPLUG_PYTHON")):
        pytest.skip("PRESSWEAR_SPARKPLUG_PYTHON is not set")
    done = subprocess.run([python, "-c", script], input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def count(mes, kind, holding=b""):
    return sum(f"/{kind}/" in topic and holding in payload for topic, payload, _ in list(mes.received))


def decoded(mes):
    """Also checks any session's rules: births first, `seq` without a gap, live values in time order."""
    sent = [(t, p.hex()) for t, p, _ in mes.received if "/NCMD/" not in t and "/STATE/" not in t]
    messages = [json.loads(line) for line in judge(DECODE, json.dumps(sent)).splitlines()]
    before, newest_ms = {"kind": "NDEATH"}, {}
    for message in messages:
        assert (message["kind"] == "DBIRTH") == (before["kind"] == "NBIRTH")
        if message["kind"] not in ("NBIRTH", "NDEATH"):
            assert message["seq"] == (before["seq"] + 1) % 256
        if message["kind"].endswith("DATA") and not message["historical"]:
            name = next(iter(message["values"]))
            assert message["time_ms"] >= newest_ms.get(name, 0)
            newest_ms[name] = message["time_ms"]
        before = message
    return messages


def of_kind(messages, kind, name):
    return [m["values"][name] for m in messages if m["kind"] == kind and name in m["values"]]


def test_births_data_rebirth_and_death(tmp_path, mosquitto, mes):
    mqtt = {"url": mosquitto.url, "sparkplug": {"group": "plant", "node": "box1"}}
    with Rig(tmp_path, mqtt, model=str(BUNDLE), new_tool=True) as rig:
        wait_until(lambda: count(mes, "DBIRTH"))
        wear = rig.strike(300).wear
        wait_until(lambda: count(mes, "DDATA", b"stroke/seq") == 300)
        births = count(mes, "NBIRTH")
        mes.publish("spBv1.0/plant/NCMD/box1", b"\xff rubbish")
        mes.publish("spBv1.0/plant/NCMD/box1", bytes.fromhex(judge(REBIRTH)))
        wait_until(lambda: count(mes, "DBIRTH") == births + 1)
        rig.do("mount", tool="worn", wear=230, unit="um")
        wait_until(lambda: count(mes, "DDATA", b"alarm/wear_limit/active"))
    wait_until(lambda: count(mes, "NDEATH"))
    messages = decoded(mes)
    assert {topic for topic, _, _ in mes.received if "/DDATA/" in topic} == {"spBv1.0/plant/DDATA/box1/p7"}
    assert (messages[0]["kind"], messages[-1]["kind"]) == ("NBIRTH", "NDEATH")
    assert messages[-1]["values"] == {"bdSeq": 0}
    assert set(of_kind(messages, "NBIRTH", "bdSeq")) == {0}
    assert set(of_kind(messages, "NBIRTH", "Node Control/Rebirth")) == {False}
    assert of_kind(messages, "DDATA", "stroke/seq") == list(range(1, 301))
    assert of_kind(messages, "DDATA", "stroke/wear/value")[-1] == wear.value
    assert of_kind(messages, "DBIRTH", "stroke/wear/value")[-1] == wear.value
    assert not any(m["historical"] for m in messages if "stroke/seq" in m["values"])


def test_it_waits_for_the_primary_host_and_replays_what_that_missed(tmp_path, mosquitto, mes):
    def host(online, time_ms):
        mes.publish("spBv1.0/STATE/scada", {"online": online, "timestamp": time_ms}, retain=True)

    mqtt = {"url": mosquitto.url, "sparkplug": {"group": "plant", "primary_host": "scada"}}
    rig = Rig(tmp_path, mqtt)
    with rig:
        rig.strike(10)
        wait_until(lambda: "primary host" in (rig.health.broker.problem or ""))
        assert mes.received == []
        host(True, 100)
        wait_until(lambda: count(mes, "DDATA", b"stroke/seq") == 10)
        host(False, 99)  # a late will of the host's session before
        rig.strike(1)
        wait_until(lambda: count(mes, "DDATA", b"stroke/seq") == 11)
        assert count(mes, "NDEATH") == 0
        host(False, 100)
        wait_until(lambda: count(mes, "NDEATH"))
        rig.strike(9)
        host(True, 200)
        wait_until(lambda: count(mes, "NBIRTH") == 2 and rig.health.outbox.waiting == 0)
    with rig:
        wait_until(lambda: count(mes, "DBIRTH") == 3)
    messages = decoded(mes)
    assert of_kind(messages, "NBIRTH", "bdSeq") == [0, 1, 2]
    assert of_kind(messages, "NDEATH", "bdSeq")[0] == 0
    strokes = [m for m in messages if m["kind"] == "DDATA" and "stroke/seq" in m["values"]]
    assert list(dict.fromkeys(m["values"]["stroke/seq"] for m in strokes)) == list(range(1, 21))
    assert [m["values"]["stroke/seq"] for m in strokes if not m["historical"]] == [11]
    assert strokes[0]["time_ms"] < messages[0]["time_ms"]
