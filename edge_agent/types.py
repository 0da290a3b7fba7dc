"""The values that travel from a source to the pipeline. None is changed after it is made."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]  # (height, width, 3), in OpenCV's order: blue, green, red

MAX_CHANNELS = 8


@dataclass(frozen=True, slots=True)
class Signal:
    """What a source or a recording delivers."""

    sample_rate_hz: float
    channels: tuple[str, ...]  # the force channels; a cam is not one of them
    unit: str | None = None  # None where neither the file nor the user says
    full_scale: tuple[float, ...] | None = None  # per channel, the magnitude at which it clips
    has_cam: bool = False
    simulated: bool = False


@dataclass(frozen=True, slots=True)
class Block:
    """Consecutive samples of a continuous signal."""

    samples: Floats  # (samples, channels); NaN is a missing sample
    time_s: float  # Unix time of the first sample
    cam: Floats | None = None  # (samples,), analog or 0/1


@dataclass(frozen=True, slots=True)
class Gap:
    """Time in which the press was not observed."""

    time_s: float
    duration_s: float | None  # None where it is not known
    cause: str


@dataclass(frozen=True, slots=True)
class Stroke:
    """One press cycle as measured, with some idle signal before and after the load."""

    samples: Floats  # (channels, samples); NaN is a missing sample
    time_s: float  # Unix time of the first sample
    period_s: float | None = None  # since the stroke before, by sample count; None after a stop or gap
    elapsed: int = 1  # strokes since the one before; more than 1 in a thinned recording


@dataclass(frozen=True, slots=True)
class Sighting:
    """What the vision model made of a part. A picture with any `quality` word has no label and no value."""

    label: str | None = None
    confidence: float | None = None
    value: float | None = None  # the expected wear, for ordered labels
    low: float | None = None  # with `high`, a 90 % interval
    high: float | None = None
    spread: float | None = None  # the standard deviation of `value`
    quality: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Cut:
    """The stroke that made a part."""

    seq: int
    tool: str
    life: str
    stroke: int


@dataclass(frozen=True, slots=True)
class PartSeen:
    time_s: float  # of the frame
    sighting: Sighting
    model: str | None  # the bundle that saw it
    cut: Cut | None  # None where the press has no force source
    elapsed: int = (
        0  # without a force source: the strokes since the photo before, where the camera tells them
    )
