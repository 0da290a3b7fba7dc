"""A real agent in a thread, on a press whose strokes the test hands over."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from queue import Empty, SimpleQueue

import edge_agent
from edge_agent.errors import InputError
from edge_agent.messages.values import random_id
from edge_agent.service.agent import Agent
from edge_agent.service.config import load_config
from edge_agent.service.control import ask
from edge_agent.simulator import Life, PressSettings
from edge_agent.sources.base import Source, SourceSettings
from tests.mosquitto import wait_until

EDGE_AGENT = [str(Path(sys.executable).with_name("edge-agent"))]
BUNDLE = Path(edge_agent.__file__).parent / "demo" / "bundles" / "fine"


@cache
def simulated(stations=1):
    life = Life(PressSettings(stations=stations), seed=3)
    return life.signal, list(life.strokes(range(1, 401)))


class HandSettings(SourceSettings):
    stations: int = 1


class HandSource(Source):
    Settings = HandSettings
    handed = SimpleQueue()

    def __init__(self, settings):
        self.signal = simulated(settings.stations)[0]
        self._handed = HandSource.handed = SimpleQueue()

    def measure(self, start):
        if start.downtime:
            yield start.downtime, None
        while not start.stopping.is_set():
            try:
                event = self._handed.get(timeout=0.05)
            except Empty:
                continue
            if isinstance(event, Exception):
                raise event
            yield replace(event, time_s=start.now()), None


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(each)}" for key, each in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


def write_config(folder, source, mqtt=None, **keys):
    document = {"press": "p7", "source": source, **keys} | ({"mqtt": mqtt} if mqtt else {})
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "agent.toml").write_text("".join(f"{key} = {toml(each)}\n" for key, each in document.items()))
    return folder / "agent.toml"


def ask_agent(folder, command, **fields):
    request = {"id": random_id(), "command": command, **fields}
    return ask(folder / "state", json.dumps(request).encode(), request["id"])


class Rig:
    def __init__(self, folder, mqtt=None, *, clock=None, stations=1, **keys):
        self.folder, self._clock, self._stations, self._made = folder, clock, stations, 0
        self.config = write_config(folder, {"kind": "hand", "stations": stations}, mqtt, **keys)

    def __enter__(self):
        self._agent = Agent(load_config(self.config), self._clock, lambda: load_config(self.config))
        self.hand = HandSource.handed.put
        self._pool = ThreadPoolExecutor(1)
        self.running = self._pool.submit(self._agent.run)
        wait_until(lambda: self.running.done() or self._listens())
        if self.running.done():
            self.running.result()
        return self

    def __exit__(self, *_):
        self._agent.stop()
        self._pool.shutdown()
        self.running.result()

    def _listens(self):
        socket = self.folder / "state" / "control.sock"
        try:
            return socket.exists() and self.ask("status").ok
        except InputError:
            return False

    def ask(self, command, **fields):
        return ask_agent(self.folder, command, **fields)

    def do(self, command, **fields):
        reply = self.ask(command, **fields)
        assert reply.ok, reply.message
        return reply

    @property
    def state(self):
        return self.ask("status").status.state

    @property
    def health(self):
        return self.ask("status").status.health

    def strike(self, count):
        """Returns the state once these strokes are committed."""
        goal, strokes = self.state.seq + count, simulated(self._stations)[1]
        for _ in range(count):
            self.hand(strokes[self._made % len(strokes)])
            self._made += 1
        wait_until(lambda: self.state.seq >= goal, what="the strokes")
        return self.state
