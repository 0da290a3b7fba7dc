"""A USB serial device: a pseudo-terminal under a steady name, which vanishes when it is unplugged."""

import os
import tty
from contextlib import suppress
from pathlib import Path

from tests.sources.fakes import press


class Terminal(press.Device):
    def __init__(self, press, port, plugged=True):
        super().__init__(press)
        self.address, self._master, self.unsent = {"port": port}, None, bytearray()
        self._bytes_to_lose = 0
        if plugged:
            self.plug()

    def plug(self):
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        os.set_blocking(self._master, False)
        Path(self.address["port"]).symlink_to(os.ttyname(self._slave))

    def unplug(self):
        Path(self.address["port"]).unlink()
        os.close(self._master)
        os.close(self._slave)
        self._master, self.converter, self.unsent = None, None, bytearray()

    def lose_bytes(self, count):
        self._bytes_to_lose = count

    def receive(self):
        if self._master is not None:
            with suppress(BlockingIOError):
                return os.read(self._master, 4096)
        return b""

    def send(self, content):
        lost = min(self._bytes_to_lose, len(content))
        self._bytes_to_lose -= lost
        self.unsent += content[lost:]
        with suppress(BlockingIOError):
            while self.unsent and self._master is not None:
                del self.unsent[: os.write(self._master, self.unsent)]
