"""Chooses the runs of consecutive strokes that are written. The latest wait in memory for a reason."""

from collections import deque

from edge_agent.news import StrokeNews
from edge_agent.recordings.archive import Archive
from edge_agent.recordings.contents import run_bytes
from edge_agent.recordings.layout import life_name

RUN_STROKES = 16  # so that the change from one stroke to the next stays visible
_SHORTEST_RUN = 4
_RUN_BYTES = 16 * 2**20
_RUNS_A_QUOTA = 128  # a small quota gets shorter runs, so that they still cover a life
_SLOWEST_PERIOD_S = 6.0
_OUTRANKS = {"alarm": ("strokes",), "inspection": ("strokes", "end", "alarm")}


class Runs:
    def __init__(self, quota_bytes: int) -> None:
        self._run_bytes = min(_RUN_BYTES, quota_bytes // _RUNS_A_QUOTA)
        self._waiting: deque[StrokeNews] = deque()
        self._life, self._length = "", RUN_STROKES
        self._kept_until: dict[str, int] = {}  # for each reason, the last stroke that it covers
        self._is_opening = True
        self._heard_s, self._period_s = 0.0, _SLOWEST_PERIOD_S

    def take(self, archive: Archive, news: StrokeNews, now_s: float) -> None:
        last = self._waiting[-1] if self._waiting else news
        is_break = news is not last and (
            news.setup is not last.setup or news.message.stroke <= last.message.stroke
        )
        if is_break or news.message.life != self._life:
            self.turn_to(archive, news.message.life)
        self._waiting.append(news)
        self._heard_s, self._period_s = now_s, news.stroke.period_s or self._period_s
        fitting = self._run_bytes // max(1, 4 * news.stroke.samples.size)
        self._length = min(RUN_STROKES, max(_SHORTEST_RUN, fitting))
        if len(self._waiting) >= self._length and not self._write(archive, closing=False):
            self._waiting.popleft()

    def keep_around(self, archive: Archive, life: str, stroke: int, reason: str) -> None:
        """`reason` is an alarm or an inspection. The strokes before it may be on disk already."""
        if life != self._life:
            self.turn_to(archive, life)
        self._kept_until[reason] = stroke + self._length
        before = range(stroke - self._length + 1, stroke + 1)
        archive.relabel(life_name(life), _OUTRANKS[reason], before, reason)

    def turn_to(self, archive: Archive, life: str) -> None:
        """Writes what waits, as the last strokes before something that may end or interrupt a life."""
        self._write(archive, closing=True)
        self._waiting.clear()
        if life != self._life:
            self._life, self._kept_until = life, {}
        self._is_opening = True

    def close(self, archive: Archive) -> None:
        self.turn_to(archive, self._life)

    def rest(self, archive: Archive, now_s: float) -> None:
        """A press that has stopped may be switched off next."""
        if now_s - self._heard_s > 2 * self._period_s + 1:
            self._write(archive, closing=False)

    def _write(self, archive: Archive, *, closing: bool) -> bool:
        if not self._waiting:
            return False
        life = life_name(self._life)
        first, last = self._waiting[0].message.stroke, self._waiting[-1].message.stroke
        reasons = [each for each in ("inspection", "alarm") if first <= self._kept_until.get(each, -1)]
        kind = next(filter(archive.allows, reasons + ["end"] * (closing or self._is_opening)), None)
        if kind is None and not archive.wants(life, "strokes", first):
            return False
        run, self._is_opening = list(self._waiting), False
        self._waiting.clear()
        archive.add(life, kind or "strokes", (first, last), [run_bytes(run)], len(run))
        return True
