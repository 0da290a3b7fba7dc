"""What systemd is told on its notify socket. Without one, nothing is sent."""

import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress

LONGEST_STALL_S = 20.0  # more than a driver needs to give up on a silent device
_PINGS_A_PERIOD = 4  # systemd asks for two, and one may be lost


class Supervisor:
    def __init__(self, source_stalled_s: Callable[[], float]) -> None:
        self._source_stalled_s = source_stalled_s
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        is_watched = os.environ.get("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
        self._period_s = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6 if is_watched else 0.0
        self._ping_at = 0.0

    def ready(self) -> None:
        self._send("READY=1", wait_s=5.0)  # if this one is lost, the start fails

    def stopping(self) -> None:
        self._send("STOPPING=1")

    def show(self, status: str) -> None:
        self._send(f"STATUS={' '.join(status.split())[:500]}")

    def pipeline_moved(self) -> None:
        """Only the pipeline's thread calls this, after each round, with or without a stroke."""
        now = time.monotonic()
        if self._period_s and now >= self._ping_at and self._source_stalled_s() < LONGEST_STALL_S:
            self._ping_at = now + self._period_s / _PINGS_A_PERIOD
            self._send("WATCHDOG=1")

    def _send(self, message: str, wait_s: float = 0.0) -> None:
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link:
                link.settimeout(wait_s)
                link.connect(self._address)
                link.send(message.encode())
