"""The imagined amplifier of docs/sources.md."""

import socket

import numpy as np

from tests.sources.fakes import press
from tests.sources.fakes.press import VOLTS_PER_COUNT


class Device(press.Device):
    def __init__(self, press, listen):
        super().__init__(press)
        self.address, self._sent = {"listen": listen}, 0
        self._link = socket.socket(type=socket.SOCK_DGRAM)
        self.begin(press.rate_hz)
        self.tick_forever(self._tick)

    def lose_scans(self, count):
        self._sent += len(self.converter.take(1, count))

    def _tick(self):
        if self.converter.due(1) >= 100:
            volts = np.resize(self.converter.take(1, 100).T * VOLTS_PER_COUNT, (4, 100)).T.astype("<f4")
            self._link.sendto(
                self._sent.to_bytes(8, "little") + volts.tobytes(), tuple(self.address["listen"])
            )
            self._sent += 100
