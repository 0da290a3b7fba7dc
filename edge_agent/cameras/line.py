"""The camera's thread."""

import threading
from collections.abc import Callable

from edge_agent.cameras.base import CameraSettings
from edge_agent.messages.camera import CameraHealth
from edge_agent.news import News
from edge_agent.types import PartSeen, Pixels
from edge_agent.vision.model import VisionModel


class CameraLine:
    def __init__(
        self,
        settings: CameraSettings,
        now: Callable[[], float],
        model_of: Callable[[str | None], VisionModel | None],
        deliver: Callable[[PartSeen, Pixels], bool],
        *,
        has_strokes: bool,
    ) -> None:
        """`model_of` a tool, or of the mounted one for None. `deliver` says whether the pipeline had room."""
        self._settings = settings

    def hear(self, news: News) -> None:
        pass

    def run(self, stopping: threading.Event) -> None:
        pass

    def health(self) -> CameraHealth:
        return CameraHealth(kind=self._settings.kind, connected=False, fault=None, unusable=None)
