"""The recorder's thread."""

import threading
from pathlib import Path

from edge_agent.messages.recorder import RecorderHealth
from edge_agent.news import News
from edge_agent.recordings.settings import RecordingSettings


class Recorder:
    def __init__(self, settings: RecordingSettings, state_dir: Path, press: str, *, simulated: bool) -> None:
        """`simulated` is of the camera. A stroke's own signal says it of the force."""

    def hear(self, news: News) -> None:
        pass

    def run(self, stopping: threading.Event) -> None:
        pass

    def health(self) -> RecorderHealth:
        return RecorderHealth(used_bytes=0, problem=None)
