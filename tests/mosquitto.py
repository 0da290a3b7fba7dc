"""A real Mosquitto on a free loopback port, and a subscriber that records what it gets.

Use the fixture with `from tests.mosquitto import mosquitto  # noqa: F401`.
"""

import getpass
import json
import os
import shutil
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest
from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion

DOCUMENTED_SETTINGS = (Path(__file__).parents[1] / "examples" / "mosquitto.conf").read_text()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, timeout_s=30, what="the condition"):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {timeout_s} s for {what}."
        time.sleep(0.02)
    return value


class Mosquitto:
    """`settings` are lines of mosquitto.conf. Left out, Mosquitto's own defaults apply."""

    def __init__(self, folder, settings=""):
        self.folder, self.port, self.process = Path(folder), free_port(), None
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.configure(settings)

    def configure(self, settings):
        own = (
            f"user {getpass.getuser()}\npersistence_location {self.folder}/\nlistener {self.port} 127.0.0.1\n"
        )
        anonymous = "" if "allow_anonymous" in settings else "allow_anonymous true\n"
        (self.folder / "mosquitto.conf").write_text(own + anonymous + settings + "\n")

    def start(self):
        program = shutil.which("mosquitto", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
        assert program, "Mosquitto is not installed. scripts/test installs it."
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen([program, "-c", self.folder / "mosquitto.conf"], stderr=log)
        wait_until(self._listens, what="Mosquitto to listen")
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def _listens(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Subscriber:
    """Subscribes at QoS 1 with a persistent session, as an MES should."""

    def __init__(self, port, topic="#", prepare=None):
        self.received = []  # (topic, payload, retained)
        self.client = paho.Client(CallbackAPIVersion.VERSION2, os.urandom(8).hex(), clean_session=False)
        subscribed = threading.Event()
        self.client.on_connect = lambda *_: self.client.subscribe(topic, qos=1)
        self.client.on_subscribe = lambda *_: subscribed.set()
        self.client.on_message = lambda _c, _u, m: self.received.append((m.topic, bytes(m.payload), m.retain))
        self.client.reconnect_delay_set(1, 1)
        if prepare:
            prepare(self.client)
        self.client.connect("127.0.0.1", port)
        self.client.loop_start()
        assert subscribed.wait(10)

    def messages(self, ending):
        return [json.loads(p) for topic, p, _ in list(self.received) if topic.endswith(f"/{ending}") and p]

    def unique(self, ending):
        """In the order of their first arrival."""
        return list({message["id"]: message for message in self.messages(ending)}.values())

    def latest(self, ending):
        return next(reversed(self.messages(ending)), {})

    def publish(self, topic, payload, retain=False):
        payload = payload if isinstance(payload, bytes) else json.dumps(payload)
        self.client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(10)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.disconnect()
        self.client.loop_stop()


@pytest.fixture
def mosquitto(tmp_path):
    """Running, with the settings that docs/delivery.md asks for."""
    with Mosquitto(tmp_path / "mosquitto", DOCUMENTED_SETTINGS) as broker:
        yield broker
