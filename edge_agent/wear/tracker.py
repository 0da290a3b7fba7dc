"""Follows one station's wear from stroke to stroke.

Evidence is averaged and enters the belief a few hundred times a life, however long that life is. In between,
the figures run on along their slope, so a stroke costs a few additions and changes no array.
"""

import math
from dataclasses import dataclass

from edge_agent.results import Stage
from edge_agent.wear import belief as beliefs
from edge_agent.wear.belief import Belief
from edge_agent.wear.growth import Evidence, Growth, SignalError
from edge_agent.wear.outlook import Outlook, outlook

_UPDATES_PER_LIFE = 200
_NOISE_MEMORY = 30  # strokes
_GATE_SPREADS = 6.0
_GATE_SHARE = 0.25  # of a life's wear: evidence closer than this always fits
_INSPECTION_GATE_SPREADS = 3.0
_STAGE_HYSTERESIS = 0.05  # of a life's wear
_STAGES: tuple[Stage, ...] = ("run_in", "steady", "accelerated")


@dataclass
class Track:
    belief: Belief
    outlook: Outlook
    strokes: int = 0  # since the belief
    blind: int = 0  # strokes without evidence before those, in which the coil may have changed too
    evidence_sum: float = 0.0
    evidence_count: int = 0
    evidence_seen: int = 0  # since the track began or the last gap
    last_evidence: float | None = None
    noisiness: float = 1.0  # the variance from stroke to stroke, over that in training
    stage: Stage = "run_in"


@dataclass(frozen=True)
class Tracker:
    growth: Growth
    error: SignalError
    limit: float | None

    def start(self, *, new: bool, changes_only: bool = False) -> Track:
        belief = (beliefs.new_tool if new else beliefs.unknown_tool)(self.growth, self.error)
        if changes_only:
            belief = beliefs.with_unknown_offset(belief, self.growth)
        track = Track(belief, outlook(belief, self.growth, self.limit))
        self._restage(track)
        return track

    def fits(self, track: Track, evidence: float, strokes: int) -> bool:
        """Whether this tool can have given `evidence`, `strokes` after the last that was taken."""
        now, error = track.outlook, self.error
        worn = now.wear_per_stroke * (track.strokes + strokes)
        # A new coil can take the drift from one extreme to the other.
        variance = (
            now.signal_variance
            + error.stroke_spread**2 * max(1.0, track.noisiness)
            + 2 * error.drift_spread**2
        )
        allowed = max(_GATE_SPREADS * math.sqrt(variance), _GATE_SHARE * self.growth.wear_range)
        return abs(evidence - now.signal - worn) <= allowed + worn

    def take(self, track: Track, evidence: float, strokes: int) -> None:
        """The signal's evidence from one stroke, `strokes` after the last that was taken."""
        if strokes > self._batch_strokes:
            self.skip(track, strokes - 1)
            strokes = 1
        if track.last_evidence is not None:
            change = ((evidence - track.last_evidence) / self.error.stroke_spread) ** 2 / 2
            track.noisiness += (min(change, 10 * max(1.0, track.noisiness)) - track.noisiness) / _NOISE_MEMORY
        track.last_evidence = evidence
        track.strokes += strokes
        track.evidence_sum += evidence
        track.evidence_count += 1
        track.evidence_seen += 1
        # The first strokes tell the most, so they enter sooner.
        if track.strokes >= min(self._batch_strokes, track.evidence_seen // 2):
            self._believe(track, self._settled(track))

    def skip(self, track: Track, strokes: int) -> None:
        """Strokes that wore the tool but gave no evidence."""
        self._believe(track, self._advanced(self._settled(track), strokes))
        track.blind += strokes

    def unwatched(self, track: Track, most_strokes: float) -> None:
        most_lives = most_strokes / self.growth.life_strokes
        before = self.now(track)
        self._believe(track, beliefs.unwatched(self._settled(track), most_lives, self.growth, self.error))
        if track.outlook.high - track.outlook.low > 1.5 * (before[2] - before[1]):
            track.evidence_seen = min(track.evidence_seen, 1)

    def measure(self, track: Track, evidence: Evidence, *, overrule: bool = False) -> None:
        """An inspection, or any other evidence whose errors are its own.

        One that the belief cannot explain replaces it, and the signal's offset is then learned afresh.
        """
        self.skip(track, 0)
        doubt = math.sqrt(track.outlook.spread**2 + evidence.variance)
        belief = track.belief
        if overrule or abs(evidence.value - track.outlook.value) > _INSPECTION_GATE_SPREADS * doubt:
            belief = beliefs.with_unknown_offset(beliefs.unknown_tool(self.growth, self.error), self.growth)
        self._believe(track, beliefs.observe(belief, evidence, self.growth))

    def now(self, track: Track, unseen: int = 0) -> tuple[float, float, float]:
        """Value, low and high. `unseen` strokes, whose evidence was unusable, raise only the upper bound."""
        if track.outlook.limit != self.limit:
            track.outlook = outlook(track.belief, self.growth, self.limit)
        known = track.outlook
        worn = known.wear_per_stroke * track.strokes
        return known.value + worn, known.low + worn, known.high + worn + known.wear_per_stroke * unseen

    def remaining(self, track: Track, unseen: int = 0) -> list[int | None]:
        """Low, median and high. `unseen` strokes lower only the first."""
        pairs = zip(track.outlook.remaining, (unseen, 0, 0), strict=True)
        return [None if n is None else max(0, round(n - track.strokes - more)) for n, more in pairs]

    @property
    def _batch_strokes(self) -> float:
        return max(1.0, self.growth.life_strokes / _UPDATES_PER_LIFE)

    def _advanced(self, belief: Belief, strokes: float) -> Belief:
        if strokes <= 0:
            return belief
        return beliefs.advance(belief, strokes / self.growth.life_strokes, self.growth, self.error)

    def _settled(self, track: Track) -> Belief:
        """The belief with the waiting evidence in it."""
        belief = self._advanced(track.belief, track.strokes)
        if count := track.evidence_count:
            lives = (track.strokes + track.blind) / self.growth.life_strokes
            # The mean is of the middle of the batch, and the belief is of its end.
            lag = track.outlook.wear_per_stroke * track.strokes * (count - 1) / (2 * count)
            variance = max(self.error.stroke_spread**2 / count, self.error.noise_density / lives)
            evidence = Evidence(track.evidence_sum / count + lag, variance * max(1.0, track.noisiness))
            belief = beliefs.observe_signal(belief, evidence, lives, self.growth, self.error)
        return belief

    def _believe(self, track: Track, belief: Belief) -> None:
        track.belief, track.outlook = belief, outlook(belief, self.growth, self.limit)
        track.blind = 0 if track.evidence_count else track.blind
        track.strokes, track.evidence_sum, track.evidence_count = 0, 0.0, 0
        self._restage(track)

    def _restage(self, track: Track) -> None:
        starts = [self.growth.steady_from, self.growth.accelerated_from or math.inf]
        value = track.outlook.value
        reached = sum(value >= start for start in starts)
        not_left = sum(value >= start - _STAGE_HYSTERESIS * self.growth.wear_range for start in starts)
        track.stage = _STAGES[max(reached, min(not_left, _STAGES.index(track.stage)))]
