"""Learns how a station's strokes are aligned, and describes all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from edge_agent.force.align import Template
from edge_agent.force.phases import Span
from edge_agent.force.template import learn_template, narrow_template
from edge_agent.force.views import Cleaned, KnownShapes, View, describe_alike, summed
from edge_agent.plain import Array
from edge_agent.types import Floats
from trainer.parallel import Workers
from trainer.stations import StationLife, cleaned

_TEMPLATE_STROKES = 64
_CHUNK_STROKES = 1024
_CHUNK_SAMPLES = 2**21
_KNOWN_DIRECTIONS = 12
_MISFIT_MARGIN = 3.0
_LEAST_MISFIT = 0.025  # of the peak: an unseen coil or oiler fault stays within this


@dataclass(frozen=True)
class Described:
    """A view, and for each life its inputs and (where the view has a template) its shapes."""

    view: View
    inputs: list[Floats]
    shapes: list[Floats]

    def of_lives(self, lives: Sequence[int]) -> "Described":
        return Described(
            self.view, [self.inputs[i] for i in lives], [self.shapes[i] for i in lives if self.shapes]
        )

    def with_keys(self, keys: Sequence[str]) -> "Described":
        columns = [self.view.keys.index(key) for key in keys]
        inputs = [each[:, columns] for each in self.inputs]
        return Described(replace(self.view, keys=tuple(keys)), inputs, self.shapes)

    def view_knowing(self, lives: Sequence[int]) -> View:
        """The view, with the shapes of these lives as the ones that it accepts."""
        if not self.shapes:
            return self.view
        shapes = np.concatenate([self.shapes[i] for i in lives])
        mean = shapes.mean(axis=0)
        centred = shapes - mean
        directions = np.linalg.eigh(centred.T @ centred)[1][:, -_KNOWN_DIRECTIONS:]
        known = KnownShapes(mean, np.ascontiguousarray(directions.T), 0.0)
        usual = float(np.quantile(known.misfit(shapes), 0.995))
        return replace(self.view, known=replace(known, max_misfit=max(_LEAST_MISFIT, _MISFIT_MARGIN * usual)))


def sample_strokes(lives: Sequence[StationLife]) -> list[Cleaned]:
    """A run of strokes from the middle of each life."""
    count = max(8, _TEMPLATE_STROKES // len(lives))
    return cleaned([each for life in lives for each in life.strokes[len(life.strokes) // 2 :][:count]])


def find_span(
    lives: Sequence[StationLife], channels: Sequence[int], window: Span
) -> tuple[Template | None, Span]:
    """The template, and the window on its grid. Without a template the window stays a share of the stroke."""
    curves = [summed(stroke.curves, channels) for stroke in sample_strokes(lives)]
    if template := learn_template(curves):
        template = narrow_template(template, curves, window)
    return template, template.span if template else window


def describe_lives(
    views: Sequence[View], lives: Sequence[StationLife], workers: Workers, title: str | None = None
) -> list[Described]:
    """`views` are of one kind, channels and template."""
    size = lives[0].strokes[0].samples.size
    at_once = max(1, min(_CHUNK_STROKES, _CHUNK_SAMPLES // size))
    starts = [range(0, len(life.strokes), at_once) for life in lives]
    tasks = [
        (tuple(views), [stroke.samples for stroke in life.strokes[start : start + at_once]])
        for life, own in zip(lives, starts, strict=True)
        for start in own
    ]
    stroke_s = 5e-5 + 1e-8 * size + sum(3e-5 + 1e-7 * view.points for view in views if view.keys)
    seconds_each = stroke_s * sum(len(life.strokes) for life in lives) / len(tasks)
    found = iter([*workers.map(_describe, tasks, seconds_each=seconds_each, cache_as=_Chunk, title=title)])
    by_life = [list(islice(found, len(own))) for own in starts]
    shapes = [np.concatenate([each.shapes for each in life]) for life in by_life] if views[0].template else []
    if views[0].kind == "shape":
        return [Described(view, shapes, shapes) for view in views]
    return [
        Described(view, [np.concatenate([each.inputs[i] for each in life]) for life in by_life], shapes)
        for i, view in enumerate(views)
    ]


@dataclass(frozen=True)
class _Chunk:
    inputs: list[Array]  # by view
    shapes: Array | None


def _describe(views: Sequence[View], strokes: Sequence[Floats]) -> _Chunk:
    return _Chunk(*describe_alike(views, [Cleaned.of(each) for each in strokes], views[0].sample_rate_hz))
