"""A DATAQ DI-2108, DI-4108 or DI-1100. Its cam switch is on D1."""

import numpy as np

from tests.sources.fakes.terminal import Terminal

RANGES_VOLTS = (10, 5, 2, 1, 0.5, 0.2)
COMMANDS = {"stop", "start", "info", "encode", "slist", "srate", "ps"}
DIVIDEND = 60_000_000


class Device(Terminal):
    def __init__(self, press, port, model="2108", buffer_bytes=1 << 22, shared_clock=False, **options):
        super().__init__(press, port, **options)
        self._model, self._buffer_bytes, self._shared_clock = model, buffer_bytes, shared_clock
        self._heard, self._packet, self._scanning = b"", b"", False
        # As another program might have left it.
        self.entries, self._set = [0], {"encode": 1, "srate": 60000, "ps": 0, "dec": 1, "deca": 1}
        self._set["dec"] = 1 if model == "1100" else 512
        self.tick_forever(self._tick)

    def unplug(self):
        super().unplug()
        self._heard, self._scanning = b"", False

    def overflow(self):
        self.converter, self._scanning = None, False
        self.send(b"stop 01")

    def _tick(self):
        *commands, self._heard = (self._heard + self.receive()).split(b"\r")
        for command in commands:
            self._obey(command.decode())
        self.send(b"")
        if self.converter and len(self.unsent) > self._buffer_bytes:
            self.overflow()
        if self.converter:
            self._packet += self._encode(self.converter.take(self.speed))
            whole = len(self._packet) - len(self._packet) % (16 << self._set["ps"])
            self.send(self._packet[:whole])
            self._packet = self._packet[whole:]

    def _obey(self, command):
        name, *arguments = command.split(" ")
        numbers, answer = [int(each) for each in arguments], ""
        if name == "stop":
            self.converter, self._scanning = None, False
        elif self._scanning:
            return
        elif name not in COMMANDS and (self._model == "1100" or name not in ("dec", "deca")):
            command = "Command not found"
        elif name == "start":
            rate_hz = DIVIDEND / (self._set["srate"] * self._set["dec"] * self._set["deca"])
            self._packet, self._scanning = b"", True
            self.begin(rate_hz / len(self.entries) if self._shared_clock else rate_hz)
            return
        elif name == "info":
            answer = f" {({1: self._model, 9: DIVIDEND})[numbers[0]]}"
        elif name == "slist":
            self.entries[numbers[0] :] = [numbers[1]]
        else:
            self._set[name] = numbers[0]
        if not (name == "encode" and self._model == "4108"):
            self.send(f"{command}{answer}\r\0".encode())

    def _encode(self, scans):
        port = np.where(scans[:, -1] > 0, 0x7F, 0x7D)  # the other inputs are pulled up
        columns = [
            port << 8 if entry == 8 else scans[:, entry & 15] * (10 / RANGES_VOLTS[entry >> 8])
            for entry in self.entries
        ]
        words = np.clip(np.column_stack(columns), -32768, 32767).astype("<i2")
        if self._model == "1100":
            words &= ~15
            words[:, 0] |= (port & 3).astype("<i2")
        if self._set["encode"]:
            return "".join(", ".join(map(str, row)) + "\r" for row in words.tolist()).encode()
        return words.tobytes()
