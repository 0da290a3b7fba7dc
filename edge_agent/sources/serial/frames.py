"""Parses fixed binary frames. It does no I/O."""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from edge_agent.acquisition import Loss
from edge_agent.sources.serial.settings import CHECKSUMS, VALUES, FrameFormat, family, size_bytes
from edge_agent.sources.serial.tally import Tally
from edge_agent.types import Bools, Floats, Ints

MOST_AT_ONCE = 256  # frames, so that each false sync costs little


class Frames:
    """A frame counts when the next one begins where it should, since a lost byte shows only there."""

    def __init__(self, form: FrameFormat) -> None:
        self._sync, self._size, self._big = (
            bytes.fromhex(form.sync),
            form.frame_bytes,
            form.byte_order == "big",
        )
        starts = accumulate(map(size_bytes, form.fields), initial=len(self._sync))
        fields = list(zip(form.fields, starts, strict=False))
        self._values = [each for each in fields if family(each[0]) in VALUES]
        self._counter = next((each for each in fields if family(each[0]) == "counter"), None)
        self._checksum = next((each for each in fields if family(each[0]) in CHECKSUMS), None)
        self._tally = Tally(256 ** size_bytes(self._counter[0]) if self._counter else 0)
        self._waiting = b""

    def feed(self, received: bytes) -> Iterator[Floats | Loss]:
        """(scans, values) and losses."""
        stream, at, sync = self._waiting + received, 0, len(self._sync)
        while (count := min(MOST_AT_ONCE, (len(stream) - at - sync) // self._size)) > 0:
            frames = np.frombuffer(stream, np.uint8, count * self._size, at).reshape(count, -1)
            closed = stream.startswith(self._sync, at + frames.size)
            good = int(np.append(self._are_sound(frames, closed), False).argmin())
            if good:
                scans = np.column_stack([self._read(frames[:good], *field) for field in self._values])
                counts = self._read(frames[:good], *self._counter) if self._counter else None
                yield from self._tally.accept(scans, counts, self._size)
                at += good * self._size
            else:
                found = stream.find(self._sync, at + 1)
                resume = found if found >= 0 else len(stream) - sync + 1
                self._tally.skip(resume - at)
                at = resume
        self._waiting = stream[at:]

    def _are_sound(self, frames: Ints, last_is_closed: bool) -> Bools:
        begun = (frames[:, : len(self._sync)] == np.frombuffer(self._sync, np.uint8)).all(axis=1)
        sound: Bools = begun & np.append(begun[1:], last_is_closed)
        if self._checksum:
            kind, at = self._checksum
            fold = np.add if kind == "sum8" else np.bitwise_xor
            sound &= fold.reduce(frames[:, len(self._sync) : at], axis=1, dtype=np.uint8) == frames[:, at]
        return sound

    def _read(self, frames: Ints, kind: str, at: int) -> Floats:
        """The field is put in the high bytes of a 32-bit word, which gives 24 bits their sign too."""
        size = size_bytes(kind)
        words = np.zeros((len(frames), 4), np.uint8)
        words[:, 4 - size :] = frames[:, at : at + size][:, :: -1 if self._big else 1]
        coding = {"int": "<i4", "float": "<f4"}.get(family(kind), "<u4")
        with np.errstate(invalid="ignore"):  # a float may be NaN, which is a missing sample
            values: Floats = words.view(coding)[:, 0].astype(np.float64) / 256 ** (4 - size)
        return values
