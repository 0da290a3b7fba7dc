"""Parses lines of delimited numbers. It does no I/O."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from edge_agent.acquisition import Loss
from edge_agent.sources.serial.settings import TextFormat
from edge_agent.sources.serial.tally import Tally
from edge_agent.types import Floats

NUMBER = r"([-+]?\d{1,20}(?:\.\d{1,20})?(?:[eE][-+]?\d{1,2})?)"
SPIKE_MOVES = 8
SPIKE_SHARE = 0.005  # of the range


class Line(NamedTuple):
    size_bytes: int
    values: tuple[float, ...] | None  # None for junk


class Lines:
    def __init__(self, form: TextFormat, ranges: Mapping[int, float]) -> None:
        """`ranges` has the full scale of each force column, in counts."""
        between = " +" if form.delimiter == " " else f" *{form.delimiter} *"
        self._line = re.compile(f"\n? *{between.join([NUMBER] * form.columns)} *\r?".encode())
        self._form, self._ranges, self._tally = form, ranges, Tally(form.counter_wraps_at)
        self._waiting = b""
        self._is_cut = True  # the line that is coming has lost its start
        self._before = self._held = Line(0, None)  # a line is judged when the next one is there

    def feed(self, received: bytes) -> Iterator[Floats | Loss]:
        """(scans, columns) and losses."""
        *texts, self._waiting = (self._waiting + received).split(self._form.line_end.encode())
        run: list[Line] = []
        for text in texts:
            after = self._read(text)
            line = Line(self._held.size_bytes, None) if self._lost_a_digit(after) else self._held
            self._before, self._held = line, after
            if line.values:
                run.append(line)
            else:
                yield from self._accept(run)
                run = []
                self._tally.skip(line.size_bytes)
        yield from self._accept(run)
        if len(self._waiting) > self._form.line_bytes:
            yield from self._give_up_on_the_line()

    def _read(self, text: bytes) -> Line:
        found = not self._is_cut and len(text) < self._form.line_bytes and self._line.fullmatch(text)
        self._is_cut = False
        return Line(len(text) + 1, tuple(map(float, found.groups())) if found else None)

    def _lost_a_digit(self, after: Line) -> bool:
        """A line that is shorter than both its neighbours, and has a value far from both."""
        before, line = self._before, self._held
        if line.size_bytes >= min(before.size_bytes, after.size_bytes):
            return False
        if not (before.values and line.values and after.values):
            return False
        return any(
            abs(line.values[column] - (before.values[column] + after.values[column]) / 2)
            > max(SPIKE_MOVES * abs(after.values[column] - before.values[column]), SPIKE_SHARE * full_scale)
            for column, full_scale in self._ranges.items()
        )

    def _accept(self, run: list[Line]) -> Iterator[Floats | Loss]:
        if run:
            scans, counter = np.array([line.values for line in run]), self._form.counter_column
            yield from self._tally.accept(
                scans, None if counter is None else scans[:, counter], run[0].size_bytes
            )

    def _give_up_on_the_line(self) -> Iterator[Floats | Loss]:
        """It is too long already, and keeping it until it ends would take any amount of memory."""
        if self._held.values:
            yield from self._accept([self._held])
        else:
            self._tally.skip(self._held.size_bytes)
        self._tally.skip(len(self._waiting))
        self._held, self._waiting, self._is_cut = Line(0, None), b"", True
