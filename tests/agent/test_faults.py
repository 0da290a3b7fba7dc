"""Faults of the box itself: its clock, its disk and its database."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from edge_agent.errors import InputError
from edge_agent.service import bookmark
from edge_agent.service.clock import Clock
from edge_agent.store import seq_mark, store
from tests.agent.rig import BUNDLE, Rig
from tests.mosquitto import Subscriber, wait_until

MODEL = {"model": str(BUNDLE), "new_tool": True}


def events(mes, kind):
    return [event for event in mes.unique("event") if event["kind"] == kind]


def test_a_wrong_clock_is_flagged_and_changes_neither_wear_nor_order(tmp_path, mosquitto, mes):
    with Rig(tmp_path / "right", **MODEL) as rig:
        expected = rig.strike(90).wear
    error_s = [-time.time() + 1000]
    clock = Clock(lambda: time.time() + error_s[0])
    with Rig(tmp_path / "wrong", {"url": mosquitto.url}, clock=clock, **MODEL) as rig:
        rig.strike(30)
        assert (rig.health.clock, rig.state.alarms) == ("unset", ("clock_unset",))
        assert "not set" in rig.ask("teach", expires="2020-01-01T00:00:00Z").message
        for error_s[0] in (0, -3600):
            state = rig.strike(30)
        wait_until(lambda: len(mes.unique("stroke")) == 90 and not rig.state.alarms)
        assert rig.health.clock == "stepped"
    assert state.wear.model_dump(exclude={"life"}) == expected.model_dump(exclude={"life"})
    strokes = mes.unique("stroke")
    assert [m["seq"] for m in strokes] == list(range(1, 91))
    assert [m["seq"] for m in strokes if "clock_unset" in m["quality"]] == list(range(1, 31))
    assert [m["seq"] for m in strokes if "clock_stepped" in m["quality"]] == [31, 61]
    assert strokes[29]["time"] < "1971" < strokes[60]["time"] < strokes[59]["time"]


def test_a_power_cut_is_reported_as_a_gap_and_as_skipped_numbers(tmp_path, mosquitto, monkeypatch):
    with Rig(tmp_path / "live") as rig:
        rig.strike(10)
        subprocess.run(["cp", "-a", tmp_path / "live", tmp_path / "disk"], check=True)
    for module in (seq_mark, bookmark):
        monkeypatch.setattr(module, "boot_id", lambda: "the next boot")
    with Subscriber(mosquitto.port) as mes, Rig(tmp_path / "disk", {"url": mosquitto.url}) as rig:
        rig.strike(1)
        wait_until(lambda: len(mes.unique("stroke")) == 11 and events(mes, "gap"))
        wait_until(lambda: rig.health.outbox.waiting == 0)
    assert (mes.latest("stroke")["seq"], mes.latest("stroke")["stroke"]) == (111, 11)
    assert events(mes, "seq_skipped")[0]["detail"] == {"first": 11, "last": 110}
    assert events(mes, "gap")[0]["detail"] == {"cause": "reboot", "duration_s": None}


def test_a_command_is_not_answered_until_it_is_on_disk(tmp_path, monkeypatch):
    with Rig(tmp_path) as rig:
        copies, flush = [], store.flush

        def keep_what_is_flushed(path):
            copies.append(path.read_bytes())
            flush(path)

        monkeypatch.setattr(store, "flush", keep_what_is_flushed)
        rig.do("set_context", id="needle-4711", job="4711")
        assert b"request/needle-4711" in copies[-1]
        copies.clear()
        wait_until(lambda: len(copies) > 1, what="flushes that nobody asked for")


def test_a_corrupt_database_raises_an_alarm_and_the_wear_is_unknown(tmp_path):
    rig = Rig(tmp_path, **MODEL)
    with rig:
        rig.strike(10)
    (tmp_path / "state" / "agent.db").write_bytes(b"rubbish " * 1000)
    with rig:
        assert (rig.state.alarms, rig.state.wear.value) == (("database_corrupt",), None)
        assert rig.strike(1).seq == 11
    with rig:
        assert "corrupt-1" in rig.health.problems[0]
        rig.do("acknowledge", alarm="database_corrupt")
        assert rig.health.ok


def test_damage_while_running_keeps_the_mounted_tool(tmp_path):
    rig = Rig(tmp_path, **MODEL)
    with rig:
        rig.strike(40)
        drop = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('DROP TABLE documents')"
        subprocess.run([sys.executable, "-c", drop, tmp_path / "state" / "agent.db"], check=True)
        before = rig.strike(1)
        wait_until(lambda: rig.state.alarms == ("database_corrupt",))
    with rig:
        assert (rig.state.life, rig.state.stroke) == (before.life, 41)
        assert rig.health.outbox.oldest_seq == 1


def test_drops_are_counted_and_reported(tmp_path, caplog):
    with Rig(tmp_path, outbox={"max_mb": 1}) as rig:
        rig.do("setup_mode", on=True)
        rig.strike(6000)
        wait_until(lambda: "messages_dropped" in rig.state.alarms)
    with rig:
        outbox = rig.health.outbox
        assert outbox.dropped == outbox.oldest_seq - 1 > 0
        assert "dropped unsent" in caplog.text


def test_unsent_messages_keep_their_press(tmp_path):
    with Rig(tmp_path) as rig:
        rig.strike(1)
    with pytest.raises(InputError, match="unsent messages of press p7"), Rig(tmp_path, press="p8"):
        pass


def test_a_dead_thread_ends_the_agent(tmp_path):
    with pytest.raises(ZeroDivisionError), Rig(tmp_path) as rig:
        rig.hand(ZeroDivisionError())
        wait_until(rig.running.done)


def fill_the_disk(path):
    with path.open("ab", buffering=0) as file, pytest.raises(OSError, match="No space"):
        while True:
            file.write(bytes(4096))


def live_through_a_full_disk(folder):
    """Runs on a small disk of its own."""
    rig = Rig(folder)
    with rig:
        life = rig.strike(100).life
        rig.do("setup_mode", on=True)
        for _ in range(4):
            fill_the_disk(folder / "other")
            rig.strike(4000)
        wait_until(lambda: {"disk_full", "messages_dropped"} <= set(rig.state.alarms))
        rig.do("set_context", job="4711")
    fill_the_disk(folder / "other")
    with rig:
        state, outbox = rig.strike(1), rig.health.outbox
        assert (state.life, state.stroke, state.context.job) == (life, 16_101, "4711")
        assert 0 < outbox.dropped == outbox.oldest_seq - 1 < 12_000
        (folder / "other").unlink()
        wait_until(lambda: "disk_full" not in rig.state.alarms)


def test_measuring_goes_on_with_a_full_disk(tmp_path, hand_source):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("this system lets a test mount no disk of its own")
    scenario = (
        f"from {__name__} import *; import pathlib; live_through_a_full_disk(pathlib.Path(sys.argv[1]))"
    )
    script = 'mount -t tmpfs -o size=40m small "$1" && exec "$2" -c "$3" "$1"'
    command = ["unshare", "-rm", "sh", "-c", script, "sh", tmp_path, sys.executable, scenario]
    path = os.pathsep.join([str(hand_source), *sys.path])
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
