"""The samples that may still become part of a stroke, addressed by their count since the start."""

from bisect import bisect_right
from dataclasses import dataclass, field

import numpy as np

from edge_agent.types import Floats


@dataclass(slots=True)
class Tape:
    sample_rate_hz: float
    store: Floats  # (rows, capacity)
    origin: int = 0  # the position of the store's first column
    start: int = 0
    end: int = 0
    block_starts: list[int] = field(default_factory=list)
    block_times_s: list[float] = field(default_factory=list)

    def mark_time(self, time_s: float) -> None:
        """Notes the time of the next sample."""
        self.block_starts.append(self.end)
        self.block_times_s.append(time_s)

    def append(self, samples: Floats) -> None:
        """Adds (rows, samples), infinity as missing. Single precision stays single, to save memory."""
        count = samples.shape[1]
        if self.end + count - self.origin > self.store.shape[1] or samples.itemsize > self.store.itemsize:
            kept = self.read(self.start, self.end)
            capacity = (kept.shape[1] + count) * 5 // 4 + 4096
            self.store = np.empty((len(kept), capacity), np.result_type(kept, samples))
            self.store[:, : kept.shape[1]] = kept
            self.origin = self.start
        added = self.read(self.end, self.end + count)
        added[:] = samples
        added[np.isinf(added)] = np.nan
        self.end += count

    def read(self, start: int, stop: int) -> Floats:
        """A view of a span that is on the tape."""
        return self.store[:, start - self.origin : stop - self.origin]

    def cut(self, start: int, stop: int, now: int) -> Floats:
        """A copy of any span, with NaN for what was not on the tape when it reached `now`."""
        samples = np.full((len(self.store), stop - start), np.nan, self.store.dtype)
        first, last = max(start, self.start), min(stop, now)
        if first < last:
            samples[:, first - start : last - start] = self.read(first, last)
        return samples

    def time_s(self, position: int) -> float:
        block = max(0, bisect_right(self.block_starts, position) - 1)
        return self.block_times_s[block] + (position - self.block_starts[block]) / self.sample_rate_hz

    def forget_before(self, position: int) -> None:
        self.start = max(self.start, min(position, self.end))
        block = max(0, bisect_right(self.block_starts, self.start) - 1)
        del self.block_starts[:block], self.block_times_s[:block]
