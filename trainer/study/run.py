"""Runs the grid on each station."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from trainer.lives import DataSet
from trainer.parallel import HERE, Workers
from trainer.stations import StationData, StationLife, seconds_a_life
from trainer.study import scoring
from trainer.study.grid import Grid, Space
from trainer.study.outcome import Outcome, causal_splits, outcome_of
from trainer.study.scoring import Curve
from trainer.study.segments import StudiedSegments
from trainer.study.structure import HandMade, engineered

_SECONDS_A_STROKE = {"pca": 1e-4, "umap": 3e-3, "ae": 3e-3}  # roughly, for one space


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


def run_study(
    data: DataSet, stations: Sequence[StationData], grid: Grid, workers: Workers = HERE
) -> list[StationStudy]:
    # First for all stations, so that a wrong --segment is refused before the long work.
    segments = [StudiedSegments(station, data.signal.sample_rate_hz, grid) for station in stations]
    return [_study(data, *each, grid, workers) for each in zip(stations, segments, strict=True)]


def _study(
    data: DataSet, station: StationData, segments: StudiedSegments, grid: Grid, workers: Workers
) -> StationStudy:
    name, lives = station.station.name, station.lives
    described, hand_made = segments.describe(workers), []
    if "pca" in grid.methods:
        strokes = [([each.samples for each in life.strokes], life.numbers, segments.whole) for life in lives]
        hand_made = list(
            workers.map(engineered, strokes, seconds_each=seconds_a_life(data.lives), cache_as=HandMade)
        )
    spaces = [space for segment in segments.names for space in grid.spaces(segment)]
    # A task holds only what its result depends on, so that a wider study finds a narrower one's results.
    bare = [replace(life, strokes=()) for life in lives]
    settings = Grid(estimators=grid.estimators, seed=grid.seed, epochs=grid.epochs)
    tasks = [
        (method, described[template, segment], bare, hand_made if method == "pca" else [], settings)
        for method, template, segment in spaces
    ]
    seconds = fmean(_SECONDS_A_STROKE[each.method] for each in spaces) * sum(
        len(life.numbers) for life in lives
    )
    outcomes = workers.map(
        outcome_of, tasks, seconds_each=seconds, cache_as=Outcome, title=f"Studying {name}"
    )
    linear = {i: curve for i, life in enumerate(lives) if (curve := scoring.linear_curve(life))}
    channels = tuple(data.signal.channels[i] for i in station.station.channels)
    return StationStudy(
        name, channels, lives, dict(zip(spaces, outcomes, strict=True)), linear, _counters(data, lives)
    )


def _counters(data: DataSet, lives: Sequence[StationLife]) -> dict[str, dict[int, Curve]]:
    """The kinds of counter that could be fitted for every scored life."""
    if data.inspections is None:
        return {}
    by_life = {
        i: scoring.counter_curves(lives[i], [lives[k] for k in kept], data.inspections)
        for kept, held_out in causal_splits(lives)
        for i in held_out
    }
    kinds = min(by_life.values(), key=len, default={})
    return {kind: {i: by_life[i][kind] for i in sorted(by_life)} for kind in kinds}
