"""A press and a camera on paper: every frame knows its true stroke, and the pairer does not."""

import random
from dataclasses import dataclass, field

import numpy as np

from edge_agent.cameras.base import CameraSettings, Shot
from edge_agent.cameras.pairing import PATIENCE_S, Pairer
from edge_agent.types import Cut


@dataclass
class Turn:
    """One turn of the press."""

    cut_s: float
    period_s: float
    tool: str
    after_stop: bool
    cut: Cut | None = None  # None in a gap of the force signal


@dataclass
class Shop:
    seed: int = 0
    period_s: float = 0.06
    strokes: int = 200
    jitter: float = 0.0  # of a period, either way
    # The chance of each, for each stroke:
    dropped: float = 0.0
    extra: float = 0.0
    stops: float = 0.0
    gaps: float = 0.0
    tool_changes: float = 0.0
    speed_changes: float = 0.0
    turns: list = field(default_factory=list)

    def __post_init__(self):
        self.chance = chance = random.Random(self.seed)
        time_s, period_s, goal_s, tool, unseen, seq, stroke = 1e9, self.period_s, self.period_s, 0, 0, 0, 0
        for _ in range(self.strokes):
            stopped = (changed := chance.random() < self.tool_changes) or chance.random() < self.stops
            if chance.random() < self.speed_changes:
                goal_s = self.period_s * chance.uniform(1, 3)
            period_s = min(max(goal_s, 0.9 * period_s), 1.1 * period_s)
            time_s += period_s + stopped * (period_s + chance.uniform(2.0, 30.0))
            tool, stroke = tool + changed, stroke * (not changed)
            unseen = chance.randint(1, 8) if chance.random() < self.gaps else max(0, unseen - 1)
            self.turns.append(Turn(time_s, period_s, f"die-{tool}", stopped))
            if not unseen:
                seq, stroke = seq + 1, stroke + 1
                self.turns[-1].cut = Cut(seq, f"die-{tool}", f"life-{tool}", stroke)

    def moments(self, settings):
        """(time, the turn whose part is in view). In a stop, the strip may be pulled on by some parts."""
        for at, turn in enumerate(self.turns):
            between = self.turns[max(0, at - settings.delay_strokes + 1) : at + 1][: settings.delay_strokes]
            shown = at - settings.delay_strokes + any(each.after_stop for each in between)
            yield turn.cut_s + settings.delay_ms / 1000 + turn.period_s * settings.delay_deg / 360, shown

    def triggered(self, settings):
        frames, chance = [], self.chance
        for time_s, shown in self.moments(settings):
            time_s += chance.uniform(-1, 1) * self.jitter * self.period_s
            if chance.random() >= self.dropped:
                frames.append((time_s, shown))
                if chance.random() < self.extra:  # of the empty belt, or a bounce of the trigger
                    frames.append((time_s + chance.uniform(-0.5, 0.5) * self.period_s, -1))
        return sorted(frames)

    def free(self, settings, per_stroke):
        """A part is in view for a third of a stroke either side of its moment."""
        moments = list(self.moments(settings))
        times_s, spacing_s = np.array([time_s for time_s, _ in moments]), self.period_s / per_stroke
        ticks = {
            round(time_s / spacing_s) + n
            for time_s in times_s
            for n in range(-2 * per_stroke, 2 * per_stroke)
        }
        frames = []
        for tick in sorted(ticks):
            at = int(np.abs(times_s - tick * spacing_s).argmin())
            in_view = abs(times_s[at] - tick * spacing_s) <= self.turns[at].period_s / 3
            if self.chance.random() >= self.dropped:
                told_s = tick * spacing_s + self.chance.uniform(-1, 1) * self.jitter * spacing_s
                frames.append((told_s, moments[at][1] if in_view else -1))
        return sorted(frames)

    def pair(self, settings, frames, news_lag_s=0.4, frame_lag_s=0.2, raw=None, most_bytes=10**9):
        """Returns the pairer, and (the cut it named, the true cut) for each frame that it picked."""
        pairer, events, heard_s, came_s = Pairer(settings, most_bytes), [], 0.0, 0.0
        for at, turn in enumerate(self.turns):
            heard_s = max(heard_s, turn.cut_s + self.chance.uniform(0.1, 1) * news_lag_s)
            events.append((heard_s, turn, at > 0 and self.turns[at - 1].cut is None))
        for time_s, shown in frames:
            came_s = max(came_s, time_s + self.chance.uniform(0, frame_lag_s))
            events.append((came_s, Shot(time_s, lambda shown=shown: shown, raw), None))
        picks, self.most_held = [], 0
        for now_s, item, after_gap in sorted(events, key=lambda event: event[0]):
            picks += pairer.settle(now_s)
            if isinstance(item, Shot):
                pairer.add(item, (), now_s)
            elif item.cut:
                if after_gap:
                    pairer.moments.interrupt()
                pairer.moments.add(item.cut, item.cut_s, now_s, after_stop=item.after_stop or after_gap)
            self.most_held = max(self.most_held, pairer.held_bytes)
        picks += pairer.settle(now_s + 2 * PATIENCE_S)
        assert len(picks) + pairer.tally.total() == len(frames) and pairer.held_bytes == 0
        shown = [pick.shot.read() for pick in picks]
        return pairer, [
            (p.cut, self.turns[at].cut if at >= 0 else None) for p, at in zip(picks, shown, strict=True)
        ]


def camera(trigger="hardware", **keys):
    return CameraSettings(kind="paper", trigger=trigger, **keys)
