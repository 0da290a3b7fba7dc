"""Parses the stream socket's frames. It does no I/O."""

import struct
from collections.abc import Iterator

import numpy as np

from edge_agent.acquisition import DeviceFault
from edge_agent.types import Floats

HEADER = struct.Struct("<HHIIHH")  # version, type, size, sequence number, measurement, subtype
EVENT = struct.Struct("<BBH")  # level, facility, code
EVENT_FRAME, DATA_FRAME = 0, 1
SCANS_AT = 28  # after the time stamp, which is not used: the device's clock may be unset, and may step
LARGEST_FRAME_BYTES = 1 << 20
ERROR_LEVEL = 0
TIME_SKEW = 2
ENDINGS = {
    0: ("stopped", "The LabAmp closed the stream."),
    1: ("overflow", "The LabAmp's buffer overflowed. Lower the sample rate, or check the network."),
    3: ("reconfigured", "The LabAmp's settings were changed while it measured."),
    4: ("stopped", "The LabAmp's measurement was stopped. Is another program using it?"),
}


class Frames:
    def __init__(self, signals: int) -> None:
        self._signals = signals
        self._waiting = bytearray()
        self._next_number: int | None = None

    def feed(self, received: bytes) -> Iterator[Floats]:
        """The (scans, signals) of each data frame that this completes."""
        self._waiting += received
        while len(self._waiting) >= HEADER.size:
            version, kind, size, number, _, subtype = HEADER.unpack_from(self._waiting)
            if version != 1 or subtype != kind or not self._is_possible(kind, size):
                raise DeviceFault("garbled", "The LabAmp's stream is not in version 1 of its format.")
            if len(self._waiting) < size:
                return
            frame = self._waiting[:size]
            del self._waiting[:size]
            if kind == EVENT_FRAME:
                _heed(*EVENT.unpack_from(frame, HEADER.size)[::2])
            if self._next_number not in (None, number):
                raise DeviceFault("samples_lost", "Frames are missing from the LabAmp's stream.")
            self._next_number = (number + 1) % 2**32
            if kind == DATA_FRAME:
                yield np.frombuffer(frame[SCANS_AT:], "<f4").reshape(-1, self._signals)

    def _is_possible(self, kind: int, size: int) -> bool:
        if kind == EVENT_FRAME:
            return HEADER.size + EVENT.size <= size <= LARGEST_FRAME_BYTES
        whole_scans = (size - SCANS_AT) % (4 * self._signals) == 0
        return kind == DATA_FRAME and SCANS_AT <= size <= LARGEST_FRAME_BYTES and whole_scans


def _heed(level: int, code: int) -> None:
    if code in ENDINGS:
        raise DeviceFault(*ENDINGS[code])
    if level == ERROR_LEVEL and code != TIME_SKEW:
        raise DeviceFault("device_error", f"The LabAmp reports error {code}.")
