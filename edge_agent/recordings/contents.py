"""What is in the files: a run of strokes, a frame's caption, or events."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from edge_agent.messages.part import PartMessage
from edge_agent.messages.reports import EventMessage
from edge_agent.messages.values import Message
from edge_agent.news import StrokeNews
from edge_agent.recordings.layout import FORMAT
from edge_agent.types import Floats, Signal

_COLUMNS = ("stroke", "seq", "time", "period_s", "samples", "job", "coil", "quality", "faulty_channels")


class DamagedError(Exception):
    """The file is cut off, or not what its name says."""


class Versioned(Message):
    format: int = Field(default=FORMAT, le=FORMAT)


class StationLife(Message):
    life: str
    offset: int  # its strokes before this life of the tool, where only another station was reground


class About(Versioned):
    """What the strokes of a run share."""

    press: str
    tool: str
    life: str
    time: str  # of the first
    wear_known: bool  # at the first, from a regrind or an inspection
    signal: Signal
    stations: dict[str, StationLife]


class Caption(PartMessage, Versioned):
    photo: int  # counts this life's photos at this press
    simulated: bool


class Event(EventMessage, Versioned):
    photo: int  # the last before the event


def run_bytes(run: Sequence[StrokeNews]) -> bytes:
    first = run[0].message
    about = About(
        press=first.press,
        tool=first.tool,
        life=first.life,
        time=first.time,
        wear_known="unknown_start" not in first.quality,
        signal=run[0].setup.signal,
        stations={
            each.station: StationLife(life=each.life, offset=each.stroke - first.stroke)
            for each in first.stations or (first.wear,)
        },
    )
    longest = max(each.stroke.samples.shape[1] for each in run)
    samples = np.full((len(run), len(about.signal.channels), longest), np.nan, np.float32)
    rows = []
    for padded, each in zip(samples, run, strict=True):
        message, length = each.message, each.stroke.samples.shape[1]
        padded[:, :length] = each.stroke.samples
        texts = message.context.job or "", message.context.coil or "", " ".join(message.quality)
        time, period_s = np.datetime64(message.time.removesuffix("Z")), each.stroke.period_s or np.nan
        rows.append((message.stroke, message.seq, time, period_s, length, *texts, len(message.anomalies)))
    columns = zip(_COLUMNS, zip(*rows, strict=True), strict=True)
    table = np.array(rows, [(name, np.array(column).dtype) for name, column in columns])
    buffer = io.BytesIO()
    np.savez(buffer, about=about.encode(), strokes=table, force=samples)
    return buffer.getvalue()


def read_about(file: Path) -> About:
    with _checked(), file.open("rb") as opened, np.load(opened) as run:
        return About.model_validate_json(run["about"].item())


def read_run(file: Path) -> tuple[NDArray[np.void], Floats]:
    """A row for each stroke, and the force as (strokes, channels, samples), padded with NaN."""
    with _checked(), file.open("rb") as opened, np.load(opened) as run:
        return run["strokes"][list(_COLUMNS)], run["force"]


def read_caption(file: Path) -> Caption:
    with _checked():
        return Caption.model_validate_json(file.read_bytes())


def read_events(file: Path) -> list[Event]:
    with _checked():
        return [Event.model_validate_json(line) for line in file.read_bytes().strip().split(b"\n")]


@contextmanager
def _checked() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise
    except (ValueError, LookupError, TypeError, EOFError, OSError, RuntimeError, zipfile.BadZipFile) as error:
        raise DamagedError from error
