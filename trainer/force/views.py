"""Learns how a station's strokes are aligned, and describes all of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from edge_agent.force.align import Template
from edge_agent.force.phases import Span
from edge_agent.force.template import learn_template, narrow_template
from edge_agent.force.views import Cleaned, KnownShapes, View, describe, summed
from edge_agent.types import Floats
from trainer.stations import StationLife, cleaned

_TEMPLATE_STROKES = 64
_CHUNK = 256
_KNOWN_DIRECTIONS = 12
_MISFIT_MARGIN = 3.0
_LEAST_MISFIT = 0.025  # of the peak: an unseen coil or oiler fault stays within this


@dataclass(frozen=True)
class Described:
    """A view, and for each life its inputs and (where the view has a template) its shapes."""

    view: View
    inputs: list[Floats]
    shapes: list[Floats]

    def view_knowing(self, lives: Sequence[int]) -> View:
        """The view, with the shapes of these lives as the ones that it accepts."""
        if not self.shapes:
            return self.view
        shapes = np.concatenate([self.shapes[i] for i in lives])
        mean = shapes.mean(axis=0)
        directions = np.linalg.eigh((shapes - mean).T @ (shapes - mean))[1][:, -_KNOWN_DIRECTIONS:]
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


def describe_lives(views: Sequence[View], lives: Iterable[StationLife]) -> list[Described]:
    """Works through the strokes in chunks, and cleans each once for all views."""
    described = [Described(view, [], []) for view in views]
    for life in lives:
        chunks = (cleaned(life.strokes[i : i + _CHUNK]) for i in range(0, len(life.strokes), _CHUNK))
        by_chunk = [[describe(view, chunk, view.sample_rate_hz) for view in views] for chunk in chunks]
        for each, parts in zip(described, zip(*by_chunk, strict=True), strict=True):
            each.inputs.append(np.concatenate([inputs for inputs, _ in parts]))
            if each.view.kind == "shape":
                each.shapes.append(each.inputs[-1])
            elif each.view.template:
                each.shapes.append(np.concatenate([shapes for _, shapes in parts]))
    return described
