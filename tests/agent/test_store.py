import json
import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.errors import InputError
from edge_agent.messages.stroke import stroke_message
from edge_agent.results import ChannelForce, Context, Force, StrokeResult, Wear
from edge_agent.store import seq_mark
from edge_agent.store.packing import pack, unpack
from edge_agent.store.settings import OutboxSettings
from edge_agent.store.store import Store


def opened(folder, **settings):
    return closing(Store(folder, OutboxSettings(**settings)))


def add(store, count, topic="stroke"):
    for _ in range(count):
        store.append(topic, f"{store.newest[topic] + 1} {os.urandom(150).hex()}".encode())
    assert store.commit()


def stored(store, topic="stroke"):
    return [seq for seq, _ in store.read(topic, 0, 2**53, 10**6)]


def deliver(store, up_to):
    cursor = store.progress.cursors["stroke"]
    cursor.acked = cursor.settled = up_to


def let_pass(store, seconds):
    store.upkeep()
    store.progress.running_s += seconds
    store.upkeep()


@given(st.binary(max_size=10_000), st.integers(0, 255))
def test_packed_values_come_back(value, padding):
    assert unpack(pack(value) + bytes(padding)) == value


def test_state_and_messages_are_committed_together_or_not_at_all(tmp_path):
    with opened(tmp_path) as store:
        store.put("tool", b"1")
        add(store, 1)
        store.put("tool", b"2")
        store.append("stroke", b"never committed")
        assert stored(store) == [1]
    with opened(tmp_path) as store:
        assert (store.get("tool"), stored(store), store.newest["stroke"]) == (b"1", [1], 1)


def test_a_second_agent_is_refused(tmp_path):
    with opened(tmp_path), pytest.raises(InputError, match="Another agent"):
        opened(tmp_path)


def test_a_newer_format_is_refused_untouched(tmp_path):
    with opened(tmp_path) as store:
        add(store, 3)
    with closing(sqlite3.connect(tmp_path / "agent.db")) as db:
        db.execute("PRAGMA user_version = 2")
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match="newer presswear"):
        opened(tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("sent", [1, 99, 100, 101, 102, 350])
def test_no_seq_is_used_twice_after_a_power_cut(tmp_path, monkeypatch, sent):
    """The disk is left with the database as it was at first, and the mark as of its last flush."""
    live, disk, fsync = tmp_path / "live", tmp_path / "disk", os.fsync

    def flush(descriptor):
        fsync(descriptor)
        if disk.exists() and os.path.samestat(os.fstat(descriptor), (live / "seq").stat()):
            shutil.copy(live / "seq", disk / "seq")

    with opened(live):
        pass
    shutil.copytree(live, disk)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", flush)
        with opened(live) as store:
            for _ in range(sent):
                add(store, 1)
            patch.undo()
    monkeypatch.setattr(seq_mark, "boot_id", lambda: "the next boot")
    with opened(disk) as store:
        assert stored(store) == []
        assert sent <= store.newest["stroke"] <= sent + seq_mark.RESERVE


def test_a_clean_reboot_skips_no_seq(tmp_path, monkeypatch):
    with opened(tmp_path) as store:
        add(store, 5)
    monkeypatch.setattr(seq_mark, "boot_id", lambda: "the next boot")
    with opened(tmp_path) as store:
        assert store.newest["stroke"] == 5


def test_delivered_messages_are_kept_from_their_acknowledgement_and_then_give_space_back(tmp_path):
    with opened(tmp_path, keep_hours=1.0) as store:
        add(store, 9000)
        let_pass(store, 100_000)
        deliver(store, 8990)
        let_pass(store, 200)
        let_pass(store, 3000)
        assert len(stored(store)) == 9000
        assert store.health().used_bytes > 1_500_000
        let_pass(store, 1000)
        assert stored(store) == list(range(8991, 9001))
        assert (tmp_path / "agent.db").stat().st_size < 100_000
        assert store.health().dropped == 0


def test_the_cap_takes_delivered_messages_first_and_counts_the_others(tmp_path):
    with opened(tmp_path, max_mb=1) as store:
        store.put("tool", b"state")
        add(store, 5, "event")
        add(store, 5000)
        deliver(store, 4000)
        store.upkeep()
        assert store.health().dropped == 0 < stored(store)[0] - 1
        add(store, 10_000)
        store.upkeep()
        left, health = stored(store), store.health()
        assert left == list(range(left[0], 15_001))
        assert health.dropped == left[0] - 4001
        assert health.waiting == len(left) + 5
        assert (store.get("tool"), len(stored(store, "event"))) == (b"state", 5)
    assert (tmp_path / "agent.db").stat().st_size <= 1_300_000


@pytest.mark.parametrize("where", ["header", "middle", "end"])
def test_a_damaged_database_is_set_aside_and_seq_goes_on(tmp_path, where):
    with opened(tmp_path) as store:
        store.put("tool", b"state")
        add(store, 2000)
    whole = (tmp_path / "agent.db").read_bytes()
    at = {"header": 0, "middle": len(whole) // 2048 * 1024, "end": len(whole) - 5120}[where]
    damaged = whole[:at] + (b"" if where == "end" else b"\xa5" * 2048 + whole[at + 2048 :])
    (tmp_path / "agent.db").write_bytes(damaged)
    with opened(tmp_path) as store:
        assert "corrupt-1" in store.database.damage
        assert store.newest["stroke"] == 2000
        if where != "header":
            assert store.get("tool") == b"state"
            assert len(stored(store)) > 1500
        add(store, 1)
    assert (tmp_path / "corrupt-1" / "agent.db").read_bytes() == damaged


def test_damage_inside_a_message_is_found_when_it_is_read(tmp_path):
    with opened(tmp_path) as store:
        add(store, 10)
        with closing(sqlite3.connect(tmp_path / "agent.db")) as db, db:
            db.execute("UPDATE stroke SET payload = substr(payload, 1, 50) WHERE seq = 4")
        assert stored(store) == [1, 2, 3, 5, 6, 7, 8, 9, 10]
        assert store.database.damage


def test_a_lost_database_is_noticed(tmp_path):
    with opened(tmp_path) as store:
        add(store, 10)
    (tmp_path / "agent.db").write_bytes(b"")
    with opened(tmp_path) as store:
        assert "missing or empty" in store.database.damage
        assert json.loads((tmp_path / "seq").read_text())["seq"]["stroke"] == store.newest["stroke"] == 10


def test_old_request_ids_are_forgotten_and_nothing_else(tmp_path):
    with opened(tmp_path) as store:
        for key in ("tool/a", "request/z", "request/y", "request/x"):
            store.put(key, b"1")
        store.commit()
        store.forget_oldest("request/", keep=2)
        assert [store.get(key) for key in ("tool/a", "request/z", "request/y")] == [b"1", None, b"1"]


def test_the_default_cap_holds_72_hours_of_the_largest_press(tmp_path):
    chance = random.Random(1)

    def wear(number):
        index, value, low, high = (chance.uniform(20, 200) for _ in range(4))
        left = [chance.randrange(10**6) for _ in range(3)]
        named = f"station-{number}", chance.randbytes(8).hex(), chance.randrange(10**6), "edge_radius"
        return Wear(*named, index, value, low, high, "um", 200.0, "steady", *left)

    with opened(tmp_path) as store:
        for seq in range(4_000_000, 4_000_300):
            wears = tuple(wear(number) for number in range(8))
            forces = {w.station: ChannelForce(w.low * 7, -w.high / 3, w.value / 9) for w in wears}
            about = 1.8e9, "die-12", wears[1].life, seq, "a3f1c09b7d2e4f68", Context("4711", "C-88")
            result = StrokeResult(*about, Force(612.4, -71.3, "kN"), forces, wears[0], wears, (), ())
            message = stroke_message(result, press="p7", message_id=f"9c1d7e20b3a4f568-{seq}", seq=seq)
            store.append("stroke", message.encode())
        store.commit()
        assert store.health().used_bytes / 300 * 72 * 60 * 1000 < OutboxSettings().max_mb * 10**6
