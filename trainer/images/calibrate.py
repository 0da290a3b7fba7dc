"""Fits what surrounds a network, be it float or int8: confidence, interval, and what counts as familiar."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import TypeAlias

import numpy as np

from edge_agent.spreads import REACH_90
from edge_agent.types import Floats, Ints, Pixels
from edge_agent.vision.familiar import Familiar, layout
from edge_agent.vision.model import Optics, VisionSpec
from edge_agent.vision.readout import Gauge, Readout, softmax
from edge_agent.wear.photos import PhotoScale
from trainer.images.augment import augment
from trainer.images.labels import Labels
from trainer.images.run import ImageRun
from trainer.images.zoom import fit_zoom

Outputs: TypeAlias = Callable[[Pixels], tuple[Floats, Floats]]  # pictures to logits and embeddings

_TEMPERATURES = np.geomspace(0.1, 10, 81)
_RIDGE = 0.003  # of the embedding's mean variance
_OVER_MEDIAN = 2.7
_OVER_TAIL = 1.4
_STRETCHES_OF_A_LIFE = 5


def calibrate(run: ImageRun, outputs: Outputs) -> tuple[VisionSpec, Optics]:
    """Test pictures count only towards `bias_spread`, which no figure of a report depends on."""
    labels, truth = run.labels, run.validation.truth
    logits, embeddings = outputs(run.validation.pixels)
    known = np.concatenate([run.training.pixels, varied(run)])
    gauge, scale, placing, zoom = None, None, None, None
    if labels.values and labels.unit:
        placing = fit_familiar(*(np.array([*map(layout, each)]) for each in (known, run.validation.pixels)))
        zoom = fit_zoom(known, lambda pictures: outputs(pictures)[1], run.validation.pixels, embeddings)
        gauge = fit_gauge(logits, truth, labels)
        truths = np.concatenate([truth, run.test.truth])
        errors = gauge.read(np.concatenate([logits, outputs(run.test.pixels)[0]])[:, None])[0] - truths
        lives = np.concatenate([run.validation.groups, run.test.groups]).astype(int) if run.by_life else None
        bias = bias_spread(errors, truths, labels, lives)
        scale = PhotoScale(run.quantity, labels.unit, labels.values[0], labels.values[-1], bias)
    readout = Readout(fit_temperature(logits, labels.classes(truth)), gauge)
    familiar = fit_familiar(outputs(known)[1], embeddings)
    optics = Optics(run.framing, run.guards, familiar, placing, zoom, readout)
    return VisionSpec(labels.names, scale, run.simulated), optics


def varied(run: ImageRun) -> Pixels:
    """The training pictures under other light, focus and position."""
    random, measuring = np.random.default_rng(0), run.labels.values is not None
    return np.array([augment(picture, random, measuring=measuring) for picture in run.training.pixels])


def fit_temperature(logits: Floats, classes: Ints) -> float:
    """As if one more picture had been wrong: a faultless validation set is no ground for certainty."""
    count, kinds = logits.shape
    doubt = 1 / (count + 2)
    targets = np.where(np.eye(kinds, dtype=bool)[classes], 1 - doubt, doubt / (kinds - 1))
    return float(
        min(_TEMPERATURES, key=lambda t: -(targets * np.log(softmax(logits, t) + 1e-4 * doubt)).sum())
    )


def fit_gauge(logits: Floats, truth: Floats, labels: Labels) -> Gauge:
    views, values = logits[:, None], labels.values or ()
    # A sharper gauge would hit the labels better, and snap to them for the wear in between.
    gauges = [Gauge(values, float(t)) for t in _TEMPERATURES if 0.5 <= t <= 2]
    gauge = min(gauges, key=lambda each: float(np.mean((each.read(views)[0] - truth) ** 2)))
    value, own_spread = gauge.read(views)
    squared = (value - truth) ** 2
    least = max(_coarseness(labels), 1e-3 * (values[-1] - values[0]))

    def surprise(floor_and_gain: tuple[float, float]) -> float:
        variance = floor_and_gain[0] ** 2 + floor_and_gain[1] * own_spread**2
        return float(np.mean(np.log(variance) + squared / variance))

    floors = np.geomspace(least, max(least, math.sqrt(squared.mean())), 16)
    floor, gain = min(product(floors.tolist(), np.geomspace(0.05, 20, 24).tolist()), key=surprise)
    # Errors have heavier tails than a normal law, so the interval is widened until nine in ten lie in it.
    reaches = np.sqrt(squared / (floor**2 + gain * own_spread**2))
    wider = max(1.0, float(np.quantile(reaches, min(1, 0.9 * (1 + 1 / len(reaches))))) / REACH_90)
    return replace(gauge, floor=wider * floor, gain=wider**2 * gain)


def bias_spread(errors: Floats, truth: Floats, labels: Labels, lives: Ints | None) -> float:
    """The mean error of each label, or of each stretch of each life, with the coarseness of the labels.

    The noise of those means is left in, so that few held-out pictures make the figure larger, not smaller.
    """
    cells, few = labels.classes(truth), 1.0
    if lives is not None:
        cells = lives * _STRETCHES_OF_A_LIFE + cells * _STRETCHES_OF_A_LIFE // len(labels.names)
        few = 1 + 1 / len(np.unique(lives))
    _, cell = np.unique(cells, return_inverse=True)
    means = np.bincount(cell, errors) / np.bincount(cell)
    return math.sqrt(few * np.mean(means[cell] ** 2) + _coarseness(labels) ** 2)


def _coarseness(labels: Labels) -> float:
    """Real wear lies anywhere between two labelled steps, where no held-out picture can test the model."""
    return 0.0 if labels.continuous else math.sqrt(np.mean(np.diff(labels.values or ()) ** 2) / 12)


def fit_familiar(known: Floats, held_out: Floats) -> Familiar:
    """The limit lies well beyond all held-out pictures, as a hundred cannot show a tail of one in 1,000."""
    variances, axes = np.linalg.eigh(np.cov(known.T))
    whitening = axes / np.sqrt(variances.clip(0) + _RIDGE * variances.mean() + 1e-12)
    familiar = Familiar(known.mean(axis=0).astype(np.float32), whitening.astype(np.float32), math.inf)
    median, tail = np.quantile(familiar.distance(held_out), [0.5, 0.98])
    return replace(familiar, limit=float(max(_OVER_MEDIAN * median, _OVER_TAIL * tail)))
