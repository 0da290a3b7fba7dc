"""Which stroke each frame belongs to. Frames and strokes may come in any order. It has no clock or thread."""

import math
from bisect import insort
from collections import deque
from dataclasses import dataclass
from operator import attrgetter

from edge_agent.cameras.base import CameraSettings, Shot
from edge_agent.cameras.choice import Fate, Pick, Tally, held_bytes
from edge_agent.cameras.latch import Latch
from edge_agent.cameras.moments import Moment, Moments
from edge_agent.cameras.timing import Timing

PATIENCE_S = 15.0  # for a frame's stroke to be told; the detector learns from the first few before it tells
MOST_WAITING = 4096
_LAG_S = 0.3  # for the frame after it to come
_NEXT_NEWS_S = 1.0  # for the stroke after it to be told
_BUNCHED = 0.25  # of a free-running camera's mean spacing


@dataclass(slots=True)
class _Waiting:
    time_s: float
    came_s: float
    shot: Shot | None  # None once it has made room, when it still counts as a neighbour
    quality: tuple[str, ...]


class Pairer:
    def __init__(self, settings: CameraSettings, most_bytes: int) -> None:
        self._settings, self._most_bytes = settings, most_bytes
        self._is_free = settings.trigger == "free"
        self.moments, self.timing = Moments(settings), Timing(settings.delay_ms)
        self.tally, self.lost = Tally(), Latch()
        self.held_bytes = 0
        self._waiting: deque[_Waiting] = deque()
        self._settled_s: deque[float] = deque(maxlen=32)
        self._picked_seq = -math.inf

    def add(self, shot: Shot, quality: tuple[str, ...], now_s: float) -> None:
        insort(self._waiting, _Waiting(shot.time_s, now_s, shot, quality), key=attrgetter("time_s"))
        self.held_bytes += held_bytes(shot)
        if len(self._waiting) > MOST_WAITING:
            self._release(self._waiting[0], "dropped")
            self._settled_s.append(self._waiting.popleft().time_s)
        while self.held_bytes > self._most_bytes:
            holding = [each for each in self._waiting if each.shot and held_bytes(each.shot)]
            if len(holding) == 1:
                break
            farthest = max(holding, key=lambda each: self.moments.distance_s(each.time_s))
            self._release(farthest, "spare" if self._is_free else "dropped")

    def settle(self, now_s: float) -> list[Pick]:
        """The frames whose stroke has become certain."""
        picks = []
        while self._waiting:
            frame = self._waiting[0]
            near = self.moments.nearest(frame.time_s)
            if not self._is_ripe(frame, near, now_s):
                break
            self._waiting.popleft()
            verdict = self._judge(frame, near)
            self._settled_s.append(frame.time_s)
            picks += [verdict] if isinstance(verdict, Pick) else []
            self._release(frame, None if isinstance(verdict, Pick) else verdict)
        return picks

    def _release(self, frame: _Waiting, fate: Fate | None) -> None:
        if frame.shot:
            self.held_bytes -= held_bytes(frame.shot)
            self.tally.update([fate] if fate else [])
            frame.shot = None

    def _is_ripe(self, frame: _Waiting, near: Moment | None, now_s: float) -> bool:
        """Whether the strokes and frames on both sides of it are known."""
        if near is None or (near is self.moments.last and frame.time_s > near.time_s + near.reach_s):
            return now_s > frame.came_s + PATIENCE_S
        room_s = 2 * near.reach_s
        if (
            near is self.moments.last
            and not near.runs_on
            and now_s < near.heard_s + 2 * room_s + _NEXT_NEWS_S
        ):
            return False
        return self._waiting[-1].time_s > frame.time_s + room_s or now_s > frame.came_s + room_s + _LAG_S

    def _judge(self, frame: _Waiting, near: Moment | None) -> Pick | Fate:
        if near and not self._is_free:
            self._measure(frame, near)
        in_reach = near is not None and abs(frame.time_s - near.time_s) <= near.reach_s
        if frame.shot is None or (self._is_free and not (near and in_reach and self._is_best(frame, near))):
            return "spare"
        if not (near and near.part and self._is_certain(frame.shot, near)):
            self.lost.note("unpaired")
            return "unpaired"
        self.lost.note(None)
        near.taken = True
        if abs(near.part.seq - self._picked_seq) < self._settings.every:
            return "spare"
        self._picked_seq = near.part.seq
        return Pick(frame.shot, frame.quality, near.part)

    def _measure(self, frame: _Waiting, near: Moment) -> None:
        if self._gap_s(frame.time_s) >= 2 * near.reach_s:
            self.timing.note(frame.time_s, near)
        if self._settled_s and self.moments.restart:
            self.timing.note_restart(self._settled_s[-1], frame.time_s, self.moments.restart)

    def _is_best(self, frame: _Waiting, near: Moment) -> bool:
        rival = next((each for each in self._waiting if each.shot), None)
        return not (
            near.taken or (rival and abs(rival.time_s - near.time_s) < abs(frame.time_s - near.time_s))
        )

    def _is_certain(self, shot: Shot, near: Moment) -> bool:
        """Frames that come in a bunch were held up on the way, or one of them is a stray."""
        if near.taken or abs(shot.time_s - near.time_s) + shot.doubt_s > near.reach_s:
            return False
        if self._is_free:
            spacing_s = (shot.time_s - self._settled_s[0]) / len(self._settled_s) if self._settled_s else 0.0
            return self._gap_s(shot.time_s) >= _BUNCHED * spacing_s
        return self._gap_s(shot.time_s) >= 2 * near.reach_s and not self.timing.is_scattered

    def _gap_s(self, time_s: float) -> float:
        """To the nearer of the frames before and after it."""
        before_s = self._settled_s[-1] if self._settled_s else math.inf
        after_s = self._waiting[0].time_s if self._waiting else math.inf
        return min(abs(time_s - before_s), abs(after_s - time_s))
