"""A recording that is open: its signal, its events, and how it was understood."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.readers.contents import Layout
from edge_agent.readers.events import Dating
from edge_agent.types import Block, Gap, Signal, Stroke

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Origin:
    format: str
    files: tuple[Path, ...]
    columns: tuple[tuple[str, str], ...]  # each one's heading, and what it is used as
    rate_source: str
    date: str | None = None  # of the first sample, as the file writes it
    notes: tuple[str, ...] = ()  # what was assumed or passed over
    one_file_a_stroke: bool = False
    counter_offset: int = 0  # the files' own stroke numbers are higher by this


@dataclass(frozen=True, slots=True)
class Recording:
    path: Path
    signal: Signal
    layout: Layout
    origin: Origin
    _events: Callable[[float, Dating | None], Iterator[Block | Gap | Stroke]]

    def events(
        self, start_time_s: float = 0.0, dating: Dating | None = None
    ) -> Iterator[Block | Gap | Stroke]:
        """Blocks and gaps of a stream, or strokes of rows. Each call reads from the start.

        With `dating`, the times are those of the files' own dates.
        """
        for note in self.origin.notes:
            log.warning("%s: %s", self.path, note)
        with named_os_errors(self.path):
            yield from self._events(start_time_s, dating)


@contextmanager
def named_os_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read: {error.strerror}.") from error
