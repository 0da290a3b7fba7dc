"""A folder that a smart camera drops its pictures into. A frame's time is its file's."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import Field

from edge_agent.cameras.arrivals import Arrival, Arrivals, stamp_of
from edge_agent.cameras.base import WAIT_S, Camera, CameraFault, CameraSettings, Link, Shot, Shots
from edge_agent.cameras.listing import Listing
from edge_agent.errors import InputError
from edge_agent.messages.config_table import ConfigPath
from edge_agent.types import Pixels
from edge_agent.vision.pictures import is_picture, read_picture

_REST_S = (0.1, 10.0)  # between two looks
_REST_SHARE = 9  # times as long as the look kept the processor busy
_AHEAD_S = 0.05  # a file from further in the future proves a wrong clock
_WHOLE_SECONDS_DOUBT_S = 2.0  # FAT counts in steps of two


class FolderSettings(CameraSettings):
    trigger: Literal["hardware", "free"] = "hardware"
    path: ConfigPath
    settle_ms: float = Field(default=200.0, ge=0, le=60_000)
    delete: bool = False


class FolderCamera(Camera):
    Settings = FolderSettings
    EXAMPLE = """\
[camera]
kind = "folder"  # or "opencv" or "basler" (docs/cameras.md)
path = "pictures"  # a smart camera, triggered by the press, drops a picture of each part here
delay_ms = 0  # from the force peak to the file; `edge-agent check` measures it
# every = 10  # looks at every tenth part
"""

    def __init__(self, settings: FolderSettings) -> None:
        self._settings = settings
        self._forget()

    def shots(self, link: Link) -> Shots:
        try:
            while True:
                began_s, began_cpu_s = link.now(), time.thread_time()
                yield from self._look(link)
                for arrival in self._arrivals.whole(link.now()):
                    yield _shot(arrival, link.now())
                rest_s = max(_REST_SHARE * (time.thread_time() - began_cpu_s), link.now() - began_s)
                until_s = link.now() + min(max(rest_s, _REST_S[0]), _REST_S[1])
                while (left_s := until_s - link.now()) > 0:
                    yield None
                    link.stopping.wait(min(left_s, WAIT_S))
        except OSError as error:
            raise CameraFault(
                f"The folder {self._settings.path} cannot be used: {error.strerror}."
            ) from error

    def _forget(self) -> None:
        self._listing = Listing(self._settings.path)
        self._arrivals = Arrivals(self._settings.settle_ms / 1000, delete=self._settings.delete)
        self._volume: int | None = None  # None until what was there at the start is known

    def _look(self, link: Link) -> Iterator[None]:
        volume = self._settings.path.stat().st_dev
        if volume != self._volume:  # the files of a share that has just been mounted are not new
            self._forget()
        is_first = self._volume is None
        for files in self._listing.new_files():
            if not is_first or self._arrivals.has_room_for_old:
                for path in filter(is_picture, map(Path, files)):
                    if not is_first:
                        self._arrivals.note_new(path, link.now())
                    elif self._arrivals.has_room_for_old:
                        self._arrivals.note_old(path)
            if not is_first or len(files) > 1000:  # a short first look ends before the camera counts as there
                yield None
        self._volume = volume


def _shot(arrival: Arrival, now_s: float) -> Shot:
    """The picture was taken, as nearly as is known, between the first and the last write."""
    ended_ns = arrival.stamp.modified_ns
    age_s, doubt_s = time.time() - (arrival.begun_ns + ended_ns) / 2e9, abs(ended_ns - arrival.begun_ns) / 2e9
    if ended_ns % 10**9 == 0:
        doubt_s += _WHOLE_SECONDS_DOUBT_S
    if age_s < -_AHEAD_S - doubt_s:
        age_s, doubt_s = 0.0, math.inf
    return Shot(now_s - age_s, partial(_read, arrival), doubt_s=doubt_s, triggers=int(not arrival.is_resumed))


def _read(arrival: Arrival) -> Pixels:
    pixels = read_picture(arrival.path)
    with suppress(OSError):
        if stamp_of(arrival.path) == arrival.stamp:
            return pixels
    raise InputError(f"{arrival.path} changed before it was read.")
