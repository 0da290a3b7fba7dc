"""A free-running camera through OpenCV: V4L2, RTSP, or a video file that plays at its own rate."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, Self

import cv2
import numpy as np
from pydantic import Field, PositiveFloat, SecretStr, model_validator

from edge_agent.cameras.base import WAIT_S, Camera, CameraFault, CameraSettings, Link, Shot, Shots
from edge_agent.cameras.stream_clock import StreamClock
from edge_agent.messages.config_table import ConfigPath
from edge_agent.types import Pixels

_TIMEOUT_MS = 5000  # FFmpeg's own is 30 s
_FFMPEG_OPTIONS = [
    *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, _TIMEOUT_MS),
    *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, _TIMEOUT_MS),
    *(cv2.CAP_PROP_N_THREADS, 1),
]
_AV_LOG_QUIET = "-8"
_BEHIND_S = 0.1  # a stream that stays later than this is opened anew
_URL_FORM = "rtsp://[USER:PASSWORD@]HOST[:PORT]/PATH"
_LONGEST_URL = 4096


def _is_rtsp(url: str) -> bool:
    return url.startswith(("rtsp://", "rtsps://")) and url.isprintable()


class OpenCvSettings(CameraSettings):
    trigger: Literal["free"] = "free"
    device: ConfigPath | None = None
    url: SecretStr | None = None
    url_file: ConfigPath | None = None  # keeps a password out of the config
    file: ConfigPath | None = None
    loop: bool = False
    width: int | None = Field(default=None, ge=16, le=8192)
    height: int | None = Field(default=None, ge=16, le=8192)
    fps: PositiveFloat | None = None
    fourcc: str | None = Field(default=None, pattern=r"^[ -~]{4}$")

    @model_validator(mode="after")
    def _is_one_camera(self) -> Self:
        if sum(each is not None for each in (self.device, self.url, self.url_file, self.file)) != 1:
            raise ValueError("give one of device, url, url_file and file")
        if self.url is not None and not _is_rtsp(self.url.get_secret_value()):
            raise ValueError(f"url must be {_URL_FORM}")
        if not self.device and any((self.width, self.height, self.fps, self.fourcc)):
            raise ValueError("width, height, fps and fourcc are for a device")
        if self.loop and not self.file:
            raise ValueError("loop is for a file")
        return self


class OpenCvCamera(Camera):
    Settings = OpenCvSettings
    EXAMPLE = """\
[camera]
kind = "opencv"  # it runs free, and the frame nearest to each part's moment is used
device = "/dev/video0"  # or url = "rtsp://HOST/PATH", or file = "parts.mp4"
delay_ms = 0  # from the force peak to the frame that shows its part
"""

    def __init__(self, settings: OpenCvSettings) -> None:
        self._settings = settings
        self._has_ended = False
        # Both libraries write to standard error, and may quote the address with its password.
        os.environ["OPENCV_FFMPEG_LOGLEVEL"] = _AV_LOG_QUIET
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)

    def shots(self, link: Link) -> Shots:
        yield from self._play(link) if self._settings.file else self._watch(link)

    def _watch(self, link: Link) -> Shots:
        clock = StreamClock()
        most_behind_s = _BEHIND_S if link.has_strokes else self._settings.stale_s / 2
        with self._open() as capture:
            while capture.grab():
                came_s = link.now()
                time_s, doubt_s = clock.place(capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, came_s)
                if clock.behind_s > most_behind_s:
                    raise CameraFault("The stream falls behind its own timestamps. Lower its rate or size.")
                is_whole, pixels = capture.retrieve()
                yield _shot(np.asarray(pixels, np.uint8), time_s, doubt_s) if is_whole else None

    def _play(self, link: Link) -> Shots:
        due_s = link.now()
        while not self._has_ended:
            with self._open() as capture:
                fps, began_s = capture.get(cv2.CAP_PROP_FPS), due_s
                if not (math.isfinite(fps) and fps > 0):
                    raise CameraFault(f"{self._settings.file} does not state its frame rate.")
                while (frame := capture.read())[0]:
                    while link.stopping.wait(min(WAIT_S, due_s - link.now())) or link.now() < due_s:
                        yield None
                    yield _shot(np.asarray(frame[1], np.uint8), due_s)
                    due_s += 1 / fps
            if due_s == began_s:
                raise CameraFault(f"{self._settings.file} holds no frame.")
            self._has_ended = not self._settings.loop
        raise CameraFault(f"The video {self._settings.file} has ended.")

    @contextmanager
    def _open(self) -> Iterator[cv2.VideoCapture]:
        settings = self._settings
        path = settings.device or settings.file
        if path and not path.exists():
            raise CameraFault(f"{path} does not exist. Plug the camera in, or correct the [camera] table.")
        if settings.device:
            capture = cv2.VideoCapture(str(path), cv2.CAP_V4L2)
            refusal = f"{path} is no V4L2 camera, is in use, or is closed to users outside the group video."
        elif settings.file:
            capture = cv2.VideoCapture(f"file:{path}", cv2.CAP_FFMPEG, _FFMPEG_OPTIONS)
            refusal = f"{path} cannot be read as a video."
        else:
            capture = cv2.VideoCapture(self._url(), cv2.CAP_FFMPEG, _FFMPEG_OPTIONS)
            refusal = "The camera's stream cannot be opened. Check the address, user and password."
        try:
            if not capture.isOpened():
                raise CameraFault(refusal)
            self._set_format(capture)
            yield capture
        except cv2.error:
            raise CameraFault("OpenCV cannot decode the camera's frames.") from None
        finally:
            capture.release()

    def _url(self) -> str:
        if self._settings.url:
            return self._settings.url.get_secret_value()
        assert self._settings.url_file
        try:
            with self._settings.url_file.open(encoding="utf-8-sig", errors="replace") as file:
                url = file.readline(_LONGEST_URL).strip()
        except OSError as error:
            raise CameraFault(f"camera.url_file cannot be read: {error.strerror}.") from None
        if not _is_rtsp(url):
            raise CameraFault(f"The first line of camera.url_file must be {_URL_FORM}.")
        return url

    def _set_format(self, capture: cv2.VideoCapture) -> None:
        """V4L2 answers a wish that it cannot meet with its nearest format, which no model was trained on."""
        settings = self._settings
        if settings.fourcc:
            capture.set(cv2.CAP_PROP_FOURCC, int.from_bytes(settings.fourcc.encode(), "little"))
        sizes = {cv2.CAP_PROP_FRAME_WIDTH: settings.width, cv2.CAP_PROP_FRAME_HEIGHT: settings.height}
        for key, value in (*sizes.items(), (cv2.CAP_PROP_FPS, settings.fps)):
            if value:
                capture.set(key, value)
        if any(size and capture.get(key) != size for key, size in sizes.items()):
            raise CameraFault(f"{settings.device} does not offer this camera.width and camera.height.")


def _shot(pixels: Pixels, time_s: float, doubt_s: float = 0.0) -> Shot:
    return Shot(time_s, lambda: pixels, pixels, doubt_s)
