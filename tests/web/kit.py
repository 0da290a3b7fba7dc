"""A real agent with its page, and a plain HTTP client for it."""

import http.client
import json
import socket
import threading
from contextlib import closing
from typing import NamedTuple

from edge_agent.messages.values import random_id
from edge_agent.types import Gap
from edge_agent.web import heard
from edge_agent.web.heard import Heard
from tests.agent.rig import BUNDLE, Rig
from tests.mosquitto import free_port, wait_until

TOKEN = "0f1e2d3c4b5a69788796a5b4c3d2e1f0"
MODEL = {"model": str(BUNDLE), "new_tool": True}


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        assert self.status == 200, self.text
        return json.loads(self.text)


class Press(Rig):
    """Its port is outside the default ones, so that no client of a test meets another agent."""

    def __init__(self, folder, web=None, **keys):
        web = {"port": free_port()} | (web or {})
        super().__init__(folder, web=web, **{"recordings": {"enabled": False}} | keys)
        self.port, self.url = web["port"], f"http://127.0.0.1:{web['port']}/"

    def __enter__(self):
        super().__enter__()
        wait_until(lambda: (page := self.health.page).url or page.problem, what="the page")
        return self

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=30)

    def get(self, path, headers=None, body=None, tls=None):
        options = {"host": "127.0.0.1", "port": self.port, "timeout": 30}
        link = (
            http.client.HTTPSConnection(**options, context=tls)
            if tls
            else http.client.HTTPConnection(**options)
        )
        with closing(link):
            link.request("GET" if body is None else "POST", path, body, headers or {})
            response = link.getresponse()
            return Answer(response.status, response.headers, response.read().decode())

    def post(self, command, headers=None, press="p7", **fields):
        body = json.dumps({"id": random_id(), "command": command} | fields)
        return self.get(
            f"/api/command?press={press}", {"content-type": "application/json"} | (headers or {}), body
        )

    def show(self, count):
        """Strikes, and returns the state once the page has the last stroke."""
        state = self.strike(count)
        wait_until(lambda: (curve := self.get("/api/curve").json) and curve["message"]["seq"] == state.seq)
        return state


def token_file(folder, text=TOKEN):
    (folder / "token").write_text(f"{text}\n")
    return {"token_file": "token"}


def bearer(token=TOKEN):
    return {"authorization": f"Bearer {token}"}


class Jam:
    """Stops the pipeline's thread at its next news, until the block is left."""

    def __init__(self, press, monkeypatch):
        self._press, self._monkeypatch = press, monkeypatch
        self._jammed, self._free = threading.Event(), threading.Event()

    def __enter__(self):
        self._monkeypatch.setattr(Heard, "take", lambda *_: self._jammed.set() or self._free.wait(60))
        self._monkeypatch.setattr(heard, "STUCK_S", 0.7)
        self._press.hand(Gap(0.0, 0.1, "test"))
        assert self._jammed.wait(30)

    def __exit__(self, *_):
        self._monkeypatch.setattr(heard, "STUCK_S", 10.0)
        self._free.set()
