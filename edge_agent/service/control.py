"""The CLI's way to the running agent: a Unix socket in the state folder, for the agent's own user."""

import json
import os
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from edge_agent.errors import InputError
from edge_agent.messages.requests import MAX_REQUEST_BYTES, Reply
from edge_agent.messages.values import random_id

_SOCKET = "control.sock"
_LONGEST_ADDRESS_BYTES = 100
_TIMEOUT_S = 30.0
Submit = Callable[[bytes, Callable[[bytes], None]], None]  # a command, and where its reply goes


@contextmanager
def _address(folder: Path) -> Iterator[str]:
    """A socket's path must be short, so a long folder is reached through its descriptor."""
    if len(os.fsencode(folder / _SOCKET)) <= _LONGEST_ADDRESS_BYTES:
        yield str(folder / _SOCKET)
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{descriptor}/{_SOCKET}"
    finally:
        os.close(descriptor)


@contextmanager
def serve_commands(folder: Path, submit: Submit) -> Iterator[None]:
    class Handler(socketserver.StreamRequestHandler):
        timeout = _TIMEOUT_S

        def handle(self) -> None:
            replies: SimpleQueue[bytes] = SimpleQueue()
            with suppress(OSError, Empty):  # the client reports both
                submit(self.rfile.read(MAX_REQUEST_BYTES + 1), replies.put)
                self.wfile.write(replies.get(timeout=_TIMEOUT_S))

    path = folder / _SOCKET
    path.unlink(missing_ok=True)  # the store's lock shows that its agent is gone
    with _address(folder) as address:
        server = socketserver.ThreadingUnixStreamServer(address, Handler, bind_and_activate=False)
        server.daemon_threads, server.request_queue_size = True, 64
        server.server_bind()
    with server:
        path.chmod(0o600)
        server.server_activate()
        threading.Thread(target=server.serve_forever, args=(0.2,), name="control", daemon=True).start()
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
            server.shutdown()


def send(folder: Path, command: str, request_id: str | None = None, **fields: Any) -> Reply:
    request_id = request_id or random_id()
    request = {"id": request_id, "command": command} | {k: v for k, v in fields.items() if v is not None}
    return ask(folder, json.dumps(request).encode(), request_id)


def ask(folder: Path, payload: bytes, request_id: str) -> Reply:
    with socket.socket(socket.AF_UNIX) as link:
        link.settimeout(_TIMEOUT_S)
        try:
            with _address(folder) as address:
                link.connect(address)
        except (FileNotFoundError, ConnectionRefusedError):
            raise InputError(f"No agent is running on the state in {folder}.") from None
        except PermissionError:
            raise InputError(f"Only the agent's own user and root may use {folder / _SOCKET}.") from None
        with suppress(OSError, ValueError), link.makefile("rb") as answer:
            link.sendall(payload)
            link.shutdown(socket.SHUT_WR)
            return Reply.model_validate_json(answer.read())
    raise InputError(f"The agent did not answer. To repeat the command safely, add --id {request_id}.")
