"""What the reductions read: a station's segments, as features or as the signal."""

from collections.abc import Sequence
from dataclasses import replace

from edge_agent import features
from edge_agent.force.phases import WHOLE
from edge_agent.force.views import View
from trainer.force.paper import segment_view
from trainer.force.views import Described, describe_lives
from trainer.options import FitOptions
from trainer.stations import StationData, StationLife
from trainer.study.grid import SIGNAL, Grid, narrowed

ALIGNED_ON_STROKES = 100  # of each life: later ones would let a life's future into its causal score


def segments_of(station: StationData, sample_rate_hz: float, grid: Grid) -> tuple[str, ...]:
    """A station with a window has no phases, as in `trainer fit`."""
    template = view_of(station, sample_rate_hz, FitOptions("ae", segment=WHOLE)).template
    phases = template.phases if template and station.station.window == (0.0, 1.0) else {}
    return narrowed("segment", [WHOLE, *phases], grid.segments)


def view_of(station: StationData, sample_rate_hz: float, options: FitOptions) -> View:
    young = [replace(life, strokes=life.strokes[:ALIGNED_ON_STROKES]) for life in station.lives]
    return segment_view(young, station.station, sample_rate_hz, options)[0]


def describe_segment(
    station: StationData, sample_rate_hz: float, segment: str, grid: Grid
) -> dict[str, Described]:
    """By template. The features are computed once, and each template takes its columns."""
    described = {}
    if "ae" in grid.methods:
        view = view_of(station, sample_rate_hz, FitOptions("ae", segment=segment))
        described[SIGNAL] = _describe(view, station.lives)
    if grid.methods != ("ae",):
        widest = grid.templates[0] if len(grid.templates) == 1 else "combined"
        view = view_of(station, sample_rate_hz, FitOptions("pca", template=widest, segment=segment))
        everything = _describe(view, station.lives)
        for template in grid.templates:
            keys = [key for key in features.feature_keys(template, view.points) if key in view.keys]
            described[template] = with_keys(everything, keys)
    return described


def with_keys(described: Described, keys: Sequence[str]) -> Described:
    columns = [described.view.keys.index(key) for key in keys]
    inputs = [each[:, columns] for each in described.inputs]
    return Described(replace(described.view, keys=tuple(keys)), inputs, [])


def of_lives(described: Described, lives: Sequence[int]) -> Described:
    return replace(described, inputs=[described.inputs[i] for i in lives])


def _describe(view: View, lives: Sequence[StationLife]) -> Described:
    return replace(describe_lives([view], lives)[0], shapes=[])
