import os
import signal
import socket
import threading
from contextlib import suppress

import pytest

from edge_agent.messages.values import random_id
from edge_agent.service.press import Press
from edge_agent.service.supervisor import LONGEST_STALL_S, Supervisor
from tests.agent.rig import BUNDLE, HandSource, Rig, ask_agent, simulated, write_config
from tests.commissioning.kit import SIMULATOR, process
from tests.mosquitto import wait_until


class NotifySocket:
    """systemd's end."""

    def __init__(self, monkeypatch, name):
        self.link, self._heard = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM), []
        self.link.bind(name.replace("@", "\0"))
        self.link.setblocking(False)
        monkeypatch.setenv("NOTIFY_SOCKET", name)
        monkeypatch.setenv("WATCHDOG_USEC", "200000")

    @property
    def heard(self):
        with suppress(BlockingIOError):
            while True:
                self._heard.append(self.link.recv(4096).decode())
        return self._heard

    @property
    def pings(self):
        return self.heard.count("WATCHDOG=1")

    def wait_for_pings(self):
        goal = self.pings + 3
        wait_until(lambda: self.pings >= goal)


@pytest.fixture
def systemd(monkeypatch):
    notify = NotifySocket(monkeypatch, f"@presswear-{random_id()}")
    with notify.link:
        yield notify


def test_the_watchdog_follows_progress_and_neither_strokes_nor_broker(
    tmp_path, monkeypatch, systemd, mosquitto
):
    mosquitto.process.send_signal(signal.SIGSTOP)
    with Rig(tmp_path, {"url": mosquitto.url}) as rig:
        systemd.wait_for_pings()
        assert systemd.heard.index("READY=1") < systemd.heard.index("WATCHDOG=1")

        stuck, free, take = threading.Event(), threading.Event(), Press.take
        with monkeypatch.context() as patch:
            patch.setattr(Press, "take", lambda *words: (stuck.set(), free.wait(60), take(*words))[-1])
            rig.hand(simulated()[1][0])
            assert stuck.wait(60)
            before = systemd.pings
            free.wait(0.4)
            assert systemd.pings == before
            free.set()
        systemd.wait_for_pings()


def test_a_stalled_source_stops_the_pings(tmp_path, monkeypatch, systemd):
    stalled_s = [LONGEST_STALL_S + 1]
    monkeypatch.setattr(HandSource, "stalled_s", lambda _self: stalled_s[0])
    with Rig(tmp_path) as rig:
        rig.strike(2)
        assert "READY=1" in systemd.heard and systemd.pings == 0
        stalled_s[0] = 0
        systemd.wait_for_pings()


def test_a_watchdog_that_is_meant_for_another_process_gets_no_ping(monkeypatch, systemd):
    for pid, pings in ((os.getppid(), 0), (os.getpid(), 1)):
        monkeypatch.setenv("WATCHDOG_PID", str(pid))
        Supervisor(lambda: 0).pipeline_moved()
        assert systemd.pings == pings


def test_signals_reload_and_stop_a_real_process_with_a_frozen_broker(tmp_path, monkeypatch, mosquitto, mes):
    notify = NotifySocket(monkeypatch, str(tmp_path / "n"))
    keys = {"mqtt": {"url": mosquitto.url, "timeout_s": 600}, "model": str(BUNDLE), "new_tool": True}
    with notify.link, process(write_config(tmp_path, SIMULATOR, **keys)) as agent:
        wait_until(lambda: "READY=1" in notify.heard and mes.unique("stroke"), 120)
        write_config(tmp_path, SIMULATOR, **keys, tools={"default": {"wear_limit": 150}})
        agent.send_signal(signal.SIGHUP)
        wait_until(lambda: notify.heard and mes.latest("stroke")["wear"]["limit"] == 150)
        mosquitto.process.send_signal(signal.SIGSTOP)
        seq = ask_agent(tmp_path, "status").status.state.seq
        agent.terminate()
        wait_until(lambda: notify.heard and agent.poll() is not None, 120)
        assert agent.returncode == 0 and "STOPPING=1" in notify.heard
        mosquitto.process.send_signal(signal.SIGCONT)
    with Rig(tmp_path, {"url": mosquitto.url}) as rig:
        last = rig.state.seq
        wait_until(lambda: len(mes.unique("stroke")) == last >= seq)
    assert [message["stroke"] for message in mes.unique("stroke")] == list(range(1, last + 1))
