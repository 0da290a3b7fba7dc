"""The thread that decodes the chosen frames, shows them to the model and hands the result on."""

import logging
import threading
from collections import deque
from collections.abc import Callable

from edge_agent.cameras.base import WAIT_S
from edge_agent.cameras.choice import Fate, Pick, Tally, held_bytes
from edge_agent.cameras.grabber import same_picture
from edge_agent.cameras.latch import Latch
from edge_agent.errors import InputError
from edge_agent.types import PartSeen, Pixels, Sighting
from edge_agent.vision.model import VisionModel
from edge_agent.vision.zoom import ZoomMemory

log = logging.getLogger(__name__)
MOST_PICKS = 128


class Viewer:
    def __init__(
        self,
        model_of: Callable[[str | None], VisionModel | None],
        deliver: Callable[[PartSeen, Pixels], bool],
        most_bytes: int,
        *,
        expects_parts: bool,
    ) -> None:
        """It `expects_parts` unless frames are also chosen while the press stands."""
        self._model_of, self._deliver, self._most_bytes = model_of, deliver, most_bytes
        self._expects_parts = expects_parts
        self._picks: deque[Pick] = deque()
        self._changed = threading.Condition()
        self._elapsed = 0  # the strokes of frames that gave no photo, which the next one carries
        self._decoded: Pixels | None = None
        self._zoom = ZoomMemory()
        self._tally = Tally()
        self.flagged = 0
        self.frame_size: tuple[int, int] | None = None
        self.unusable = Latch()

    @property
    def tally(self) -> Tally:
        with self._changed:
            return self._tally.copy()

    def put(self, pick: Pick) -> None:
        """Never waits. Where the model cannot keep up, the oldest frames give way."""
        with self._changed:
            self._picks.append(pick)
            while len(self._picks) > MOST_PICKS or (
                len(self._picks) > 1 and sum(held_bytes(each.shot) for each in self._picks) > self._most_bytes
            ):
                self._count("dropped", self._picks.popleft().elapsed)
            self._changed.notify()

    def run(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            self._look_at_next()

    def _look_at_next(self) -> None:
        with self._changed:
            if not self._changed.wait_for(lambda: self._picks, WAIT_S):
                return
            pick = self._picks.popleft()
            elapsed, self._elapsed = self._elapsed + pick.elapsed, 0
        model = self._model_of(pick.cut.tool if pick.cut else None)
        try:
            pixels = pick.shot.read()
            sighting = self._see(pick, pixels, model)
        except InputError as error:
            count = self.tally["unreadable"] + 1
            if count.bit_count() == 1:  # ever more seldom, so that a broken camera does not fill the log
                log.warning("%s Frames that could not be used: %d.", error, count)
            self.unusable.note("unreadable")
            self._count("unreadable", elapsed)
            return
        self.frame_size = pixels.shape[1], pixels.shape[0]
        if self._expects_parts or "empty" not in sighting.quality:
            self.unusable.note(next(iter(sighting.quality), None))
        part = PartSeen(pick.shot.time_s, sighting, model.id if model else None, pick.cut, elapsed)
        if self._deliver(part, pixels):
            self.flagged += bool(sighting.quality)
            self._count("photos", 0)
        else:
            self._count("dropped", elapsed)

    def _see(self, pick: Pick, pixels: Pixels, model: VisionModel | None) -> Sighting:
        quality = pick.quality
        if pick.shot.raw is None:  # so it could not be compared when it came
            quality += ("frozen",) * same_picture(pixels, self._decoded)
            self._decoded = pixels
        if quality or not model:
            return Sighting(quality=quality)
        return self._zoom.review(model.see(pixels), model.id)

    def _count(self, fate: Fate, untold_strokes: int) -> None:
        with self._changed:
            self._tally[fate] += 1
            self._elapsed += untold_strokes
