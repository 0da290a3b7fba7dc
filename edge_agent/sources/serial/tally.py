"""Keeps count of the scans that a parser could not read, or that a counter shows to be missing."""

from collections.abc import Iterator

import numpy as np

from edge_agent.acquisition import DeviceFault, Loss
from edge_agent.types import Floats

MOST_JUNK_BYTES = 4096  # in a row; room for a greeting


class Tally:
    def __init__(self, counter_wraps_at: int) -> None:
        self._wraps_at = counter_wraps_at
        self._junk_bytes = 0
        self._last_count: float | None = None
        self._began = False  # what comes before the first scan is no loss

    def skip(self, junk_bytes: int) -> None:
        self._junk_bytes += junk_bytes
        if self._junk_bytes > MOST_JUNK_BYTES:
            advice = "Check source.baud, and the description in source.text or source.frame."
            raise DeviceFault("garbled", f"What the device sends cannot be read. {advice}")

    def accept(self, scans: Floats, counts: Floats | None, scan_bytes: int) -> Iterator[Floats | Loss]:
        """Takes scans that came one after the other, and yields them with the losses in their places."""
        missing: Floats = np.zeros(len(scans))
        garbled = self._began and self._junk_bytes > 0
        if counts is not None:
            before = counts[0] - 1 if self._last_count is None else self._last_count
            missing, self._last_count = (np.diff(counts, prepend=before) - 1) % self._wraps_at, counts[-1]
        elif garbled:
            missing[0] = max(1, round(self._junk_bytes / scan_bytes))
        self._junk_bytes, self._began, start = 0, True, 0
        for at in np.flatnonzero(missing).tolist():
            if at > start:
                yield scans[start:at]
            yield Loss("garbled" if garbled and at == 0 else "samples_lost", max(1, int(missing[at])))
            start = at
        yield scans[start:]
