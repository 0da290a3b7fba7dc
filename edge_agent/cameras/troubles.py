"""The camera's alarms that no driver reports. A text holds no number, since each new one alarms anew."""

import math

from edge_agent.cameras.base import CameraSettings

NO_FRAMES = "The press runs, but the camera sends no frames. Check the camera and its trigger."
_FEWEST_STROKES = 10
_ADVICE = {
    "unpaired": "cannot be paired with a stroke. Check the camera's delay, its trigger and the force signal",
    "unreadable": "cannot be read or used. The log says why",
    "stale": "is stale. Check the camera's connection and its clock",
    "frozen": "is the same as the one before. Restart the camera",
    "dark": "is too dark. Check the light",
    "blurred": "is blurred. Clean the lens and check the focus",
    "empty": "shows no part. Check the camera's aim and its delay",
    "wrong_size": "has another size than the training pictures. Check the camera's format and the bundle",
    "wrong_scale": "shows the part larger or smaller than in training. Put camera and lens back, or retrain",
    "unfamiliar": "is unlike the training pictures. Check the light, the camera's aim and the bundle",
}


def describe_unusable(cause: str | None) -> str | None:
    return cause and f"Frame after frame {_ADVICE.get(cause, f'is flagged as {cause}')}."


class Hunger:
    """Strokes without frames. A press that stands still gives neither."""

    def __init__(self, settings: CameraSettings) -> None:
        between = max(settings.every, settings.strokes_per_trigger)
        self._most_strokes = max(_FEWEST_STROKES, 3 * between) + settings.delay_strokes
        self._grace_s = settings.delay_ms / 1000 + settings.stale_s  # a frame may still be on its way
        self._strokes, self._due_s = 0, math.inf
        self.is_starved = False

    def note_stroke(self, now_s: float) -> None:
        self._strokes += 1
        if self._strokes == self._most_strokes:
            self._due_s = now_s + self._grace_s

    def note_frame(self) -> None:
        self._strokes, self._due_s, self.is_starved = 0, math.inf, False

    def strikes(self, now_s: float) -> bool:
        """True once for each long run of strokes without a frame."""
        if now_s < self._due_s:
            return False
        self._strokes, self._due_s, self.is_starved = 0, math.inf, True
        return True
