"""The camera, the recorder and the page: all that runs beside the force path and hears its news."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from edge_agent.mqtt.board import Board
from edge_agent.news import Listener
from edge_agent.service.config import Config
from edge_agent.service.inbox import Inbox, Order
from edge_agent.vision.model import VisionModel

if TYPE_CHECKING:
    from edge_agent.cameras.line import CameraLine
    from edge_agent.recordings.recorder import Recorder
    from edge_agent.web.page import Page


@dataclass
class Listeners:
    camera: "CameraLine | None" = None
    recorder: "Recorder | None" = None
    page: "Page | None" = None

    def by_name(self) -> dict[str, Listener]:
        return {name: each for name, each in vars(self).items() if each}


def open_listeners(
    config: Config,
    now: Callable[[], float],
    inbox: Inbox,
    board: Board,
    model_of: Callable[[str | None], VisionModel | None],
) -> Listeners:
    """Each is imported only where it is used, to keep the start quick and the process small."""
    listeners = Listeners()
    if config.camera:
        from edge_agent.cameras.line import CameraLine

        listeners.camera = CameraLine(config.camera, now, model_of, inbox.show, has_strokes=config.has_force)
    if config.recordings.enabled:
        from edge_agent.recordings.recorder import Recorder

        simulated = bool(config.camera and config.camera.simulated)
        listeners.recorder = Recorder(config.recordings, config.state_dir, config.press, simulated=simulated)
    if config.web.enabled:
        from edge_agent.web.page import Page

        listeners.page = Page(
            config.web,
            config.state_dir,
            lambda: board.retained,
            lambda payload, answer: inbox.order(Order(payload, "page", False, answer)),
        )
    return listeners
