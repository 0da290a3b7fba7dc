"""Where the samples of a TDMS file lie, for the two things that npTDMS does not do by itself."""

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from edge_agent.errors import InputError
from edge_agent.readers.arrays import VALUES_A_PIECE, Values

_LEAD_IN_BYTES = 28
_INTERLEAVED, _BIG_ENDIAN, _DAQMX = 1 << 5, 1 << 6, 1 << 7
_LARGE_SEGMENT_BYTES = 1 << 25
_INTERLEAVED_VALUES_A_READ = 1 << 21


@dataclass(frozen=True, slots=True)
class Segments:
    raw: BinaryIO
    interleaved: bool
    large: set[int]  # where the samples of each large and plain segment start

    def chunks(self, file: Any, channel: Any, properties: Iterable[str]) -> Iterator[Values]:
        """`properties` include those of its group and file, from which it may inherit a scaling."""
        if self.interleaved:  # `data_chunks` would take such a segment whole
            step = _INTERLEAVED_VALUES_A_READ
            return (channel.read_data(start, step) for start in range(0, len(channel), step))
        if (start := self._start_if_in_one_run(file, channel, properties)) is not None:
            return self._run(start, len(channel), channel.dtype)
        return (chunk[:] for chunk in channel.data_chunks())

    def _start_if_in_one_run(self, file: Any, channel: Any, properties: Iterable[str]) -> int | None:
        """As in a defragmented file, where npTDMS would take each channel whole."""
        is_scaled = any(name.startswith("NI_Scale") for name in properties)
        if not self.large or is_scaled or channel.dtype != channel.data_type.nptype:
            return None
        for segment in file._reader._segments:  # npTDMS has no public word on where a channel lies
            start: int = segment.data_position
            for each in segment.ordered_objects if start in self.large else ():
                if each.has_data and each.path == channel.path and each.number_values == len(channel):
                    return start
                start += each.data_size if each.has_data else 0
        return None

    def _run(self, start: int, count: int, dtype: np.dtype[Any]) -> Iterator[Values]:
        for done in range(0, count, VALUES_A_PIECE):
            self.raw.seek(start + done * dtype.itemsize)
            yield np.frombuffer(self.raw.read(min(VALUES_A_PIECE, count - done) * dtype.itemsize), dtype)


def walk_segments(path: Path, raw: BinaryIO) -> Segments:
    """Refuses a file that ends within a segment, which npTDMS would read short."""
    size, position, interleaved, large = path.stat().st_size, 0, False, set()
    while position + _LEAD_IN_BYTES <= size:
        raw.seek(position)
        lead_in = raw.read(_LEAD_IN_BYTES)
        tag, flags = struct.unpack_from("<4sI", lead_in)
        if tag != b"TDSm":
            raise InputError(f"{path} is damaged or no TDMS file: no segment starts at byte {position:,}.")
        length, metadata_bytes = struct.unpack_from(">QQ" if flags & _BIG_ENDIAN else "<QQ", lead_in, 12)
        position += _LEAD_IN_BYTES
        interleaved |= bool(flags & _INTERLEAVED) and not flags & _DAQMX
        if length > _LARGE_SEGMENT_BYTES and not flags & (_BIG_ENDIAN | _DAQMX):
            large.add(position + metadata_bytes)
        position += length
    if position != size:
        raise InputError(f"{path} is truncated: its last segment was not written to the end.")
    raw.seek(0)
    return Segments(raw, interleaved, large)
