"""DATAQ DI-2108, DI-4108 and DI-1100 in USB serial (CDC) mode.

Written from the maker's examples and tested against a fake. It has met no hardware.
"""

import math
import re
import time
from contextlib import suppress
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator
from serial import Serial

from edge_agent.acquisition import Cam, DeviceFault, LiveSettings, LiveSource, Stream
from edge_agent.acquisition.alignment import CONTEXT, is_misaligned
from edge_agent.acquisition.driver import BLOCK_S, SILENCE_S
from edge_agent.acquisition.port import open_port
from edge_agent.messages.config_table import ConfigPath
from edge_agent.types import Floats, Ints

DIVIDEND_HZ = 60_000_000
LARGEST_SRATE = 65_535
DIGITAL_PORT = 8
FEWEST_SCANS = 16  # in a block, so that each can be judged


class Model(NamedTuple):
    inputs: int
    digital_inputs: int
    samples_per_s: int  # of all entries together
    ranges_volts: tuple[float, ...]  # by range code
    has_port: bool  # else it has no decimation either, and its digital inputs are in the first word


MODELS = {
    "1100": Model(4, 2, 40_000, (10,), has_port=False),
    "2108": Model(8, 7, 160_000, (10,), has_port=True),
    "4108": Model(8, 7, 160_000, (10, 5, 2, 1, 0.5, 0.2), has_port=True),
}


class DataqCam(Cam):
    digital: bool = False  # `input` then counts the digital inputs, from D0


class DataqSettings(LiveSettings):
    port: ConfigPath
    sample_rate_hz: float = Field(ge=1000, le=160_000)
    cam: DataqCam | None = None
    shared_clock: bool = False  # whether the unit divides its rate among the entries; sources disagree

    @property
    def digital_cam(self) -> int | None:
        return self.cam.input if self.cam and self.cam.digital else None

    @property
    def inputs(self) -> list[int]:
        return super().inputs if self.digital_cam is None else super().inputs[:-1]

    @property
    def actual_rate_hz(self) -> float:
        clock_hz = DIVIDEND_HZ / (self.entries(MODELS["4108"]) if self.shared_clock else 1)
        return clock_hz / round(clock_hz / self.sample_rate_hz)

    def entries(self, model: Model) -> int:
        """Where there is room, the digital port is read even without a cam: it shows when channels swap."""
        analog = len(self.inputs)
        as_marker = analog > 1 and (analog + 1) * self.sample_rate_hz <= model.samples_per_s
        return analog + (model.has_port and (as_marker or self.digital_cam is not None))

    def misfit(self, model: Model) -> str | None:
        entries = self.entries(model)
        if max(self.inputs) >= model.inputs:
            return f"the analog inputs are 0 to {model.inputs - 1}"
        if (self.digital_cam or 0) >= model.digital_inputs:
            return f"the digital inputs are 0 to {model.digital_inputs - 1}"
        if max(channel.full_scale_volts for channel in self.channels) > model.ranges_volts[0]:
            return f"full_scale_volts is at most {model.ranges_volts[0]}"
        if entries * self.sample_rate_hz > model.samples_per_s:
            return f"sample_rate_hz is at most {model.samples_per_s // entries} with these {entries} inputs"
        return None

    @model_validator(mode="after")
    def _fits_the_largest_model(self) -> Self:
        if misfit := self.misfit(MODELS["4108"]):
            raise ValueError(misfit)
        return self


class Scan:
    """The scan list for one model, and the decoding of its stream."""

    def __init__(self, settings: DataqSettings, model: Model) -> None:
        rails = [channel.full_scale_volts for channel in settings.channels]
        rails += [model.ranges_volts[0]] * (len(settings.inputs) - len(rails))
        codes = [sum(volts >= rail for volts in model.ranges_volts) - 1 for rail in rails]
        self._volts = np.array([model.ranges_volts[code] / 32768 for code in codes], np.float32)
        self._cam, self._has_port = settings.digital_cam, model.has_port
        self.entries = [code << 8 | number for code, number in zip(codes, settings.inputs, strict=True)]
        self.entries += [DIGITAL_PORT] * (settings.entries(model) - len(self.entries))
        self._judged = self._waiting = b""

    @property
    def has_overflowed(self) -> bool:
        """Only meaningful once the stream has ceased, since samples can spell the same."""
        return re.search(rb"stop 0\d[\r\n\0]*\Z", (self._judged + self._waiting)[-16:]) is not None

    def decode(self, received: bytes) -> Floats | None:
        scan_bytes = 2 * len(self.entries)
        self._waiting += received
        scans = len(self._waiting) // scan_bytes
        if scans < FEWEST_SCANS:
            return None
        stream, self._waiting = (
            self._judged + self._waiting[: scans * scan_bytes],
            self._waiting[scans * scan_bytes :],
        )
        self._judged = stream[-CONTEXT * scan_bytes :]
        if is_misaligned(stream, len(self.entries), ends_in_switch=self.entries[-1] == DIGITAL_PORT):
            raise DeviceFault("misaligned", "Bytes were lost on the way. Check the USB cable and hub.")
        return self._in_volts(np.frombuffer(stream, "<i2").reshape(-1, len(self.entries))[-scans:].copy())

    def _in_volts(self, words: Ints) -> Floats:
        digital = words[:, -1] >> 8 if self._has_port else words[:, 0] & 3
        if not self._has_port:
            words[:, 0] -= digital
        volts = words[:, : len(self._volts)] * self._volts
        return volts if self._cam is None else np.column_stack([volts, digital >> self._cam & 1])


class DataqSource(LiveSource):
    Settings = DataqSettings
    settings: DataqSettings
    EXAMPLE = """\
[source]
kind = "dataq"  # DI-2108, DI-4108 or DI-1100, with its LED blinking yellow (USB serial mode)
port = "/dev/serial/by-id/usb-DATAQ"  # the name that `ls /dev/serial/by-id` shows
sample_rate_hz = 10000  # of each channel; all together at most 160000 (DI-1100: 40000)
channels = [
    # Or scale by range_kn (at 10 V), or by sensitivity_pc_per_n and range_pc.
    { name = "punch", input = 0, kn_per_volt = 100.0 },
]
# cam = { input = 0, digital = true }  # a cam switch on D0
"""

    def stream(self) -> Stream:
        with open_port(self.settings.port) as port:
            scan, block_bytes = self._set_up(port)
            try:
                port.write(b"start 0\r")
                while True:
                    received = port.read(block_bytes)
                    if not received and scan.has_overflowed:
                        raise DeviceFault(
                            "overflow", "The device's buffer overflowed. Lower the sample rate."
                        )
                    yield scan.decode(received)
            finally:
                with suppress(OSError):
                    port.write(b"stop\r")

    def _set_up(self, port: Serial) -> tuple[Scan, int]:
        settings, rate_hz = self.settings, self.signal.sample_rate_hz
        port.write(b"stop\r")
        _drain(port)
        name = _ask(port, "info 1")
        if (model := MODELS.get(name)) is None:
            raise DeviceFault("wrong_device", f"This is model {name!r}, not a DI-2108, DI-4108 or DI-1100.")
        if misfit := settings.misfit(model):
            raise DeviceFault("wrong_setup", f"On a DI-{name}, {misfit}.")
        scan, dividend = Scan(settings, model), _ask(port, "info 9")
        clock_hz = rate_hz * (len(scan.entries) if settings.shared_clock else 1)
        srate = round(int(dividend) / clock_hz) if dividend.isdecimal() else 0
        if not 0 < srate <= LARGEST_SRATE:
            raise DeviceFault("wrong_setup", f"The device's clock ({dividend!r}) cannot give {rate_hz:g} Hz.")
        # A packet is 16 bytes times a power of two. A block of whole packets arrives without a wait.
        block_bytes = 2 * len(scan.entries) * rate_hz * BLOCK_S
        size = min(max(int(math.log2(block_bytes / 16)), 0), 7)
        port.write(b"encode 0\r")  # not every unit echoes this
        for position, entry in enumerate(scan.entries):
            _ask(port, f"slist {position} {entry}")
        for command in ["dec 1", "deca 1"] * model.has_port + [f"srate {srate}", f"ps {size}"]:
            _ask(port, command)
        _drain(port)
        return scan, (16 << size) * max(1, round(block_bytes / (16 << size)))


def _drain(port: Serial) -> None:
    deadline = time.monotonic() + SILENCE_S
    while port.read(max(1, port.in_waiting)):
        if time.monotonic() > deadline:
            raise DeviceFault("wrong_device", f"The device on {port.name} does not stop. Is it a DATAQ?")


def _ask(port: Serial, command: str) -> str:
    """Returns what follows the command's echo on its line."""
    deadline, heard = time.monotonic() + SILENCE_S, b""
    port.write(f"{command}\r".encode())
    while not (echo := re.search(rf"{command}([ -~]{{0,40}})\r".encode(), heard)):
        if time.monotonic() > deadline:
            raise DeviceFault("silence", f"The device on {port.name} does not answer `{command}`.")
        heard = heard[-100:] + port.read(max(1, port.in_waiting))
    return echo[1].decode().strip()
