"""What the service asks of a camera."""

from importlib.metadata import entry_points
from typing import ClassVar

from edge_agent.errors import InputError
from edge_agent.messages.config_table import Table


class CameraSettings(Table):
    """The `[camera]` table. Each camera adds its own keys."""

    kind: str
    simulated: bool = False  # its pictures are rendered, so a bundle trained on such may be used


class Camera:
    Settings: ClassVar[type[CameraSettings]]


def camera_class(kind: object) -> type[Camera]:
    known = entry_points(group="presswear.cameras")
    if not isinstance(kind, str) or kind not in known.names:
        raise InputError(f"camera.kind: must be one of {', '.join(sorted(known.names))}")
    found: type[Camera] = known[kind].load()
    return found
