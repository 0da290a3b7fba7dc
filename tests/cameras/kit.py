"""Pictures that carry a number, and a camera line that runs without the rest of the agent."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

from edge_agent.cameras.line import CameraLine
from edge_agent.news import StrokeNews
from edge_agent.service.clock import Clock
from edge_agent.service.config import parse_config
from edge_agent.types import Sighting, Signal, Stroke
from tests.mosquitto import wait_until

BITS = 16
RATE_HZ, PEAK_S = 1000.0, 0.04


def marked(number, size=64):
    """Stripes that survive compression."""
    stripes = np.array([200 if number >> bit & 1 else 40 for bit in range(BITS)], np.uint8)
    return np.ascontiguousarray(np.broadcast_to(np.repeat(stripes, size // BITS)[:, None], (size, size, 3)))


def mark_of(pixels):
    stripes = pixels[0, :, 0].reshape(BITS, -1).mean(axis=1)
    return sum(1 << bit for bit in range(BITS) if stripes[bit] > 120)


def drop(folder, number, name=None):
    cv2.imwrite(str(path := folder / (name or f"{number}.png")), marked(number))
    return path


def video(path, marks, fps=50):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), fps, (64, 64))
    for mark in marks:
        writer.write(marked(mark))
    writer.release()
    return str(path)


def settings_of(**table):
    return parse_config({"press": "p7", "camera": table}, Path()).camera


def stroke_news(seq, cut_s, period_s=None):
    """With only what the camera's line reads."""
    samples = np.zeros((1, 100))
    samples[0, round(PEAK_S * RATE_HZ)] = 100.0
    message = SimpleNamespace(
        seq=seq,
        tool="die",
        life="a",
        stroke=seq,
        anomalies=(),
        channels={"punch": None},
        force=SimpleNamespace(peak=100.0),
    )
    setup = SimpleNamespace(signal=Signal(RATE_HZ, ("punch",)))
    return StrokeNews(message, Stroke(samples, cut_s - PEAK_S, period_s), setup, {})


class MarkReader:
    """In place of a vision model."""

    id = "marks"

    def see(self, pixels):
        return Sighting(quality=("dark",)) if pixels.max() < 10 else Sighting(str(mark_of(pixels)), 1.0)


class Watching:
    def __init__(self, *, has_strokes=False, model=MarkReader(), deliver=None, **table):  # noqa: B008
        self.parts, self.now, self._stopping = [], Clock().now, threading.Event()
        deliver = deliver or (lambda part, _: self.parts.append(part) is None)
        self.line = CameraLine(
            settings_of(**table), self.now, lambda _: model, deliver, has_strokes=has_strokes
        )

    @property
    def health(self):
        return self.line.health()

    @property
    def marks(self):
        return [part.sighting.label and int(part.sighting.label) for part in list(self.parts)]

    def wait(self, condition):
        try:
            return wait_until(lambda: self.running.result() if self.running.done() else condition())
        except AssertionError as error:
            raise AssertionError(f"{error} {self.health} {self.marks}") from None

    def ready(self):
        self.wait(lambda: self.health.connected)
        return self

    def __enter__(self):
        self._pool = ThreadPoolExecutor(1)
        self.running = self._pool.submit(self.line.run, self._stopping)
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self.running.result(30)
        self._pool.shutdown()
