"""Runs the grid on each station."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from edge_agent.force.phases import WHOLE
from edge_agent.types import Floats
from edge_agent.wear.estimators import Estimator
from trainer.data import DataSet
from trainer.force.blocks import folds
from trainer.force.paper import plain_estimators
from trainer.force.views import Described
from trainer.options import FitOptions
from trainer.progress import progress
from trainer.stations import StationData, StationLife
from trainer.study import scoring
from trainer.study.grid import Grid, Space
from trainer.study.reductions import NoEmbedding, embed_alone, embed_by_others
from trainer.study.scoring import Curve
from trainer.study.segments import describe_segment, segments_of, view_of
from trainer.study.structure import Structure, engineered, structure_of

MOST_FOLDS = 10


@dataclass
class Scored:
    """One space under one scoring, by the life's position."""

    curves: dict[int, dict[Estimator, Curve]] = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)


@dataclass
class Outcome:
    """All that was found of one space."""

    points: dict[int, Floats] = field(default_factory=dict)  # fitted on that life alone
    structure: dict[int, Structure] = field(default_factory=dict)  # PCA only
    paper: Scored = field(default_factory=Scored)
    causal: Scored = field(default_factory=Scored)


@dataclass(frozen=True)
class StationStudy:
    name: str
    channels: tuple[str, ...]
    lives: tuple[StationLife, ...]
    outcomes: dict[Space, Outcome]
    linear: dict[int, Curve]  # of the lives that the paper's scoring can score
    counters: dict[str, dict[int, Curve]]  # by kind, of the lives that the causal scoring can score

    @property
    def best_counter(self) -> str | None:
        errors = {kind: mean_rmse(curves.values()) or 0.0 for kind, curves in self.counters.items()}
        return min(errors, key=errors.__getitem__, default=None)


def mean_rmse(curves: Iterable[Curve]) -> float | None:
    errors = [curve.rmse for curve in curves if curve.rmse is not None]
    return fmean(errors) if errors else None


def run_study(data: DataSet, stations: Sequence[StationData], grid: Grid) -> list[StationStudy]:
    # First for all stations, so that a wrong --segment is refused before the long work.
    segments = [segments_of(station, data.signal.sample_rate_hz, grid) for station in stations]
    return [_study(data, station, names, grid) for station, names in zip(stations, segments, strict=True)]


def _study(data: DataSet, station: StationData, segments: Sequence[str], grid: Grid) -> StationStudy:
    name, lives, rate_hz = station.station.name, station.lives, data.signal.sample_rate_hz
    whole = view_of(station, rate_hz, FitOptions("ae", segment=WHOLE))
    hand_made = [engineered(life, whole) for life in lives] if "pca" in grid.methods else []
    outcomes = {}
    for number, segment in enumerate(segments, 1):
        described = describe_segment(station, rate_hz, segment, grid)
        for space in progress(grid.spaces(segment), f"{name}: {segment} ({number} of {len(segments)})"):
            outcome = outcomes[space] = Outcome()
            _score_alone(outcome, space.method, described[space.template], lives, grid)
            _score_causally(outcome.causal, space.method, described[space.template], lives, grid)
            for i in outcome.points if space.method == "pca" else ():
                outcome.structure[i] = structure_of(described[space.template], i, hand_made[i])
    linear = {i: curve for i, life in enumerate(lives) if (curve := scoring.linear_curve(life))}
    channels = tuple(data.signal.channels[i] for i in station.station.channels)
    return StationStudy(name, channels, lives, outcomes, linear, _counters(data, lives))


def _splits(lives: Sequence[StationLife]) -> list[tuple[list[int], list[int]]]:
    """The inspected lives that give the scale, and those that are scored."""
    inspected = [i for i, life in enumerate(lives) if len(life.inspected_at)]
    return [
        ([inspected[i] for i in kept], [inspected[i] for i in held_out])
        for kept, held_out in folds(len(inspected), MOST_FOLDS)
    ]


def _score_alone(
    outcome: Outcome, method: str, described: Described, lives: Sequence[StationLife], grid: Grid
) -> None:
    for i, life in enumerate(lives):
        try:
            outcome.points[i] = embed_alone(method, described, i, grid)
        except NoEmbedding as failure:
            outcome.paper.failures[i] = str(failure)
        else:
            outcome.paper.curves[i] = scoring.paper_curves(life, outcome.points[i], grid.estimators)


def _score_causally(
    scored: Scored, method: str, described: Described, lives: Sequence[StationLife], grid: Grid
) -> None:
    for kept, held_out in _splits(lives):
        try:
            points = embed_by_others(method, described, sorted({*range(len(lives))} - {*held_out}), grid)
        except NoEmbedding as failure:
            scored.failures |= dict.fromkeys(held_out, str(failure))
            continue
        plain = {i: plain_estimators(points[i], lives[i].numbers) for i in kept + held_out}
        others, others_plain = [lives[i] for i in kept], [plain[i] for i in kept]
        for i in held_out:
            scored.curves[i] = scoring.causal_curves(
                lives[i], plain[i], others, others_plain, grid.estimators
            )


def _counters(data: DataSet, lives: Sequence[StationLife]) -> dict[str, dict[int, Curve]]:
    """The kinds of counter that could be fitted for every scored life."""
    if data.inspections is None:
        return {}
    by_life = {
        i: scoring.counter_curves(lives[i], [lives[k] for k in kept], data.inspections)
        for kept, held_out in _splits(lives)
        for i in held_out
    }
    kinds = min(by_life.values(), key=len, default={})
    return {kind: {i: by_life[i][kind] for i in sorted(by_life)} for kind in kinds}
