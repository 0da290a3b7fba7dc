"""Turns the breaks between blocks into gaps, each with its length and cause."""

from edge_agent.acquisition.backlog import OVERFLOW, Break
from edge_agent.types import Block, Gap

# An outage that lasts is reported in parts, so that it is known before it ends. Each is twice as long.
FIRST_PART_S = 5.0
LONGEST_PART_S = 3600.0


class Outages:
    def __init__(self, sample_rate_hz: float, began_s: float) -> None:
        self._scan_s = 1 / sample_rate_hz
        self._accounted_s = began_s  # all time before this is in a block or a gap
        self._cause: str | None = None  # the first since then
        self._latest_cause: str | None = None  # None while blocks follow each other
        self._part_s = FIRST_PART_S

    @property
    def open_since_s(self) -> float | None:
        """The start of the part of an outage that is not yet reported."""
        return self._accounted_s if self._latest_cause else None

    def gap_before(self, item: Block | Break) -> Gap | None:
        if isinstance(item, Break):
            self._cause, self._latest_cause = self._cause or item.cause, item.cause
            # An overflow is over by the time that it is taken from the queue.
            if item.cause == OVERFLOW or item.time_s - self._accounted_s < self._part_s:
                return None
            self._part_s = min(2 * self._part_s, LONGEST_PART_S)
        gap = None
        if cause := self._cause or self._latest_cause:
            gap = Gap(self._accounted_s, max(self._scan_s, item.time_s - self._accounted_s), cause)
        self._cause, self._accounted_s = None, item.time_s
        if isinstance(item, Block):
            self._latest_cause, self._part_s = None, FIRST_PART_S
            self._accounted_s += len(item.samples) * self._scan_s
        return gap
