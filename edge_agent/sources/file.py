"""A recording as a source. It resumes after the last committed stroke, so none is measured twice."""

import hashlib
import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, dropwhile, islice

from pydantic import PositiveFloat

from edge_agent.errors import InputError
from edge_agent.force.detect import detect
from edge_agent.messages.config_table import ConfigPath
from edge_agent.readers import Layout, open_recording
from edge_agent.sources.base import Measured, Source, SourceSettings, Start
from edge_agent.sources.pace import Pace
from edge_agent.types import Gap, Stroke

log = logging.getLogger(__name__)


class FileSettings(SourceSettings):
    path: ConfigPath
    sample_rate_hz: PositiveFloat | None = None
    layout: Layout | None = None
    channels: tuple[str | int, ...] = ()
    cam: str | int | None = None
    unit: str | None = None
    speed: PositiveFloat | None = None  # times real time; left out, as fast as the box can


class FileSource(Source):
    Settings = FileSettings
    EXAMPLE = """\
[source]
kind = "file"  # a recording, which is measured once
path = "recording.csv"  # a file, or a folder of files
# sample_rate_hz = 10000  # needed if the file does not say
# layout = "rows"  # if each row is one stroke
# speed = 1.0  # times real time; left out, as fast as the box can
"""

    def __init__(self, settings: FileSettings) -> None:
        self._speed = settings.speed
        try:
            options = settings.model_dump(exclude={"kind", "speed"})
            self._recording = open_recording(**options)
        except InputError as error:
            raise InputError(_in_config_words(str(error))) from error
        self.signal = self._recording.signal

    def measure(self, start: Start) -> Iterator[Measured]:
        """Detection repeats itself exactly, so a count of its events is a position."""
        events = dropwhile(
            lambda event: isinstance(event, Gap), detect(self._recording.events(), self.signal)
        )
        first = next(events, None)
        if not isinstance(first, Stroke):
            hint = 'If each row is one stroke, set source.layout = "rows".'
            raise InputError(f"No stroke was found in {self._recording.path}. {hint}")
        recording = hashlib.sha256(first.samples.tobytes()).hexdigest()[:16]
        position = start.position
        if position and position["recording"] == recording:
            log.info(
                "Resuming after the %d strokes and gaps already measured. A new state_dir starts afresh.",
                position["events"],
            )
        else:
            position = {"recording": recording, "events": 0, "origin_s": start.now() - first.time_s}
            if start.downtime:
                yield start.downtime, position
        pace, done = Pace(self._speed, start), position["events"]
        for count, event in enumerate(islice(chain([first], events), done, None), done + 1):
            pace.wait_for(event.time_s)
            yield replace(event, time_s=event.time_s + position["origin_s"]), {**position, "events": count}


def _in_config_words(sentence: str) -> str:
    for option, key in (
        ("--sample-rate", "sample_rate_hz"),
        ("--channel", "channels"),
        ("--layout", "layout"),
    ):
        sentence = sentence.replace(option, f"source.{key}")
    return sentence
