"""A microcontroller that streams counts, as lines or as frames, for as long as it has power."""

import struct

from tests.sources.fakes.terminal import Terminal


def line(number, counts):
    return (",".join(map(str, counts)) + "\r\n").encode()


def frame(number, counts):
    body = struct.pack(f"<B{len(counts)}h", number % 256, *counts)
    return b"\xaa\x55" + body + bytes([sum(body) % 256])


class Device(Terminal):
    def __init__(self, press, port, form="frame", waits_for="", **options):
        self._encode, self._waits_for, self._number = {"text": line, "frame": frame}[form], waits_for, 0
        self.heard = ""
        super().__init__(press, port, **options)
        self.tick_forever(self._tick)

    def plug(self):
        super().plug()
        self.send(b"Force board, ready\r\n")
        if not self._waits_for:
            self.restart()

    def restart(self):
        self.begin(self.press.rate_hz)

    def _tick(self):
        self.heard += self.receive().decode()
        if self._waits_for and self._waits_for in self.heard:
            self.heard = ""
            self.restart()
        if self.converter:
            scans = self.converter.take(self.speed)[:, :-1].tolist()
            self.send(b"".join(self._encode(n, counts) for n, counts in enumerate(scans, self._number)))
            self._number += len(scans)
            del self.unsent[: -(1 << 20)]
