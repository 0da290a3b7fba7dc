"""With a cam, each turn of it is one stroke. The load that the finder saw in that turn places the window."""

from dataclasses import dataclass, field

import numpy as np

from edge_agent.force.detect.finder import Finder, Window
from edge_agent.force.detect.limits import LONGEST_CYCLE_S, MEMORY_S

RECENT_EDGES = 7
FEWEST_TO_PHASE = 3


@dataclass(slots=True)
class Pairing:
    """Positions and lengths are in samples."""

    sample_rate_hz: float
    rising: bool | None = None  # the edge that counts: the one nearer to the load
    lag: float | None = None  # from that edge to the anchor, in windows, so that it stretches with them
    rises: list[int] = field(default_factory=list)  # edges that have no stroke yet
    falls: list[int] = field(default_factory=list)
    recent: list[int] = field(default_factory=list)
    loads: list[Window] = field(default_factory=list)  # that have no edge yet

    def restart(self) -> None:
        self.rises, self.falls, self.recent, self.loads = [], [], [], []

    @property
    def cycle(self) -> float | None:
        intervals = sorted(
            later - earlier for earlier, later in zip(self.recent, self.recent[1:], strict=False)
        )
        return intervals[(len(intervals) - 1) // 2] if intervals else None

    @property
    def needed_from(self) -> float:
        reach = min(self.cycle or np.inf, LONGEST_CYCLE_S * self.sample_rate_hz)
        edges = [edge - 1.5 * reach for edge in self.rises[:1] + self.falls[:1]]
        return min([np.inf, *edges, *(load.start for load in self.loads[:1])])

    def add_edges(self, edges: list[tuple[int, bool]]) -> None:
        for position, rising in edges:
            if self.rising in (None, rising):
                (self.rises if rising else self.falls).append(position)
            if rising:
                self.recent = [*self.recent[1 - RECENT_EDGES :], position]

    def windows(self, loads: list[Window], finder: Finder, now: int, ended: bool) -> list[Window]:
        """One window for each edge that can be decided by `now`."""
        self.loads += loads
        overdue = now - MEMORY_S * self.sample_rate_hz
        if self.lag is None:
            self._find_phase(ended or min(self.rises[:1] + self.falls[:1], default=now) < overdue)
        edges = self.falls if self.rising is False else self.rises
        done = []
        while edges:
            forced = ended or edges[0] < overdue
            if self.lag is None and not forced and (self.rising is None or self.loads):
                break
            window = self._load_of(edges) or self._empty(edges, finder, now, forced)
            if window is None:
                break
            done.append(window)
            del edges[0]
            if self.rising is None:
                self.rising, self.falls = True, []
        self.loads = [load for load in self.loads if load.anchor > overdue]
        return done

    def _find_phase(self, forced: bool) -> None:
        kinds = [(rising, edges) for rising, edges in ((True, self.rises), (False, self.falls)) if edges]
        if not kinds or len(self.loads) < (1 if forced else FEWEST_TO_PHASE):
            return
        if not forced and min(len(edges) for _, edges in kinds) < FEWEST_TO_PHASE:
            return
        options, first = [], self.loads[0]
        off_centre = ((first.start + first.stop) / 2 - first.anchor) / (first.stop - first.start)
        for rising, edges in kinds:
            lags = np.array(
                [(load.anchor - np.array(edges)) / (load.stop - load.start) for load in self.loads]
            )
            # The true lag returns with every load; the lag to a neighbour's edge changes with the pauses.
            middle = lags[len(lags) // 2]
            for lag in middle[np.argsort(np.abs(middle))[:2]].tolist():
                misses = np.sort(np.abs(lags - lag).min(axis=1).clip(max=0.2))
                scatter = float(misses[:-1].sum()) / len(misses)  # one load's edge may be yet to come
                options.append((abs(lag + off_centre) + 20 * scatter, rising, lag))
        _, self.rising, self.lag = min(options)
        (self.falls if self.rising else self.rises).clear()

    def _load_of(self, edges: list[int]) -> Window | None:
        """The load that belongs to the first edge. Loads before it belong to no turn and are dropped."""
        while self.loads and self.lag is not None:
            load = self.loads[0]
            length = load.stop - load.start
            miss = edges[0] - (load.anchor - self.lag * length)
            reach = max(0.45 * length, 0.45 * min(self.cycle or length, 8 * length))
            nearer = len(edges) > 1 and abs(miss + edges[1] - edges[0]) < abs(miss)
            if miss < -reach or nearer:
                break
            del self.loads[0]
            if miss <= reach:
                self.lag -= 0.2 * miss / length
                return load
        return None

    def _empty(self, edges: list[int], finder: Finder, now: int, forced: bool) -> Window | None:
        """The window of a turn without a load, once it is sure that none will be found."""
        pattern, edge = finder.pattern, edges[0]
        if pattern and self.lag is not None:
            anchor = edge + self.lag * pattern.window
            start = round(anchor - pattern.before - pattern.margin)
            window = Window(anchor, start, start + round(pattern.window), anchor, anchor)
        else:
            longest = LONGEST_CYCLE_S * self.sample_rate_hz
            length = min(
                edges[1] - edge if len(edges) > 1 else longest, 1.1 * (self.cycle or longest), longest
            )
            window = Window(edge, edge, edge + round(length), edge, edge)
        return window if forced or self.loads or finder.settled > window.stop else None
