"""What the reductions read: a station's segments, as features or as the signal."""

from dataclasses import replace
from itertools import product

from edge_agent.force.phases import WHOLE
from trainer.force.reduction import Segments
from trainer.force.views import Described, describe_lives
from trainer.parallel import Workers
from trainer.stations import StationData
from trainer.study.grid import SIGNAL, Grid, narrowed

ALIGNED_ON_STROKES = 100  # of each life: later ones would let a life's future into its causal score


class StudiedSegments:
    def __init__(self, station: StationData, sample_rate_hz: float, grid: Grid) -> None:
        young = [replace(life, strokes=life.strokes[:ALIGNED_ON_STROKES]) for life in station.lives]
        self._lives, self._grid = station.lives, grid
        self._segments = Segments(young, station.station, sample_rate_hz)
        self.whole = self._segments.signal(WHOLE)
        known = list(self._segments.spans) if station.station.window == (0.0, 1.0) else [WHOLE]
        self.names = narrowed("segment", known, grid.segments)

    def describe(self, workers: Workers) -> dict[tuple[str, str], Described]:
        """By template and segment. The features are computed once, and each template takes its columns."""
        grid, described = self._grid, {}
        if "ae" in grid.methods:
            views = [self._segments.signal(name) for name in self.names]
            found = describe_lives(views, self._lives, workers, "Aligning strokes")
            described = {(SIGNAL, name): each for name, each in zip(self.names, found, strict=True)}
        if grid.methods != ("ae",):
            widest = grid.templates[0] if len(grid.templates) == 1 else "combined"
            views = [self._segments.features(name, widest) for name in self.names]
            found = describe_lives(views, self._lives, workers, "Describing strokes")
            for (name, each), template in product(zip(self.names, found, strict=True), grid.templates):
                described[template, name] = each.with_keys(self._segments.features(name, template).keys)
        return {key: replace(each, shapes=[]) for key, each in described.items()}
