"""Turns a handful of anchored strokes into a pattern, measured the way that later strokes will be."""

from functools import partial

import numpy as np

from edge_agent.force.detect.extent import Extent, extent
from edge_agent.force.detect.pattern import REACH_WIDTHS, SAME_SPEED, Pattern, bin_size, outlines, shapes
from edge_agent.force.detect.pulses import Pulse, pulses
from edge_agent.force.detect.traces import despiked, prominence, unrest, view
from edge_agent.types import Floats

MARGIN = 0.2  # of the load's length
SMALLEST_LOAD = 0.022  # of a channel's swing
STRAY_LOAD = 0.04


def describe(
    samples: Floats,
    channel: int,
    polarity: int,
    vibration: bool,
    anchors: Floats,
    longest_cycle: float,
    old: Pattern | None,
) -> tuple[Pattern, list[float]] | None:
    """The pattern and its anchors, from rough (rise, width) rows in samples. None unless they are loads."""
    size = bin_size(float(np.median(anchors[:, 1])), vibration)
    traces = view(samples, size, vibration)[0]
    trace = polarity * traces[channel]
    rises, widths = anchors[:, 0] / size - 0.5, anchors[:, 1] / size
    width = float(np.sort(widths)[(len(widths) - 1) // 2])
    stretches = np.where((np.abs(np.log(widths / width)) < SAME_SPEED) | vibration, 1.0, widths / width)
    measure = partial(extent, traces, rises, stretches, width, vibration, longest_cycle / size)
    same = old and (old.channel, old.polarity, old.vibration) == (channel, polarity, vibration)
    kept = _kept_window(old.stretched(1 / size), width, measure(2 * SMALLEST_LOAD)) if old and same else None
    window = kept or _new_window(measure(SMALLEST_LOAD))
    if window is None:
        return None
    load, margin = window
    starts, stops = rises - load.before * stretches, rises + load.after * stretches
    measured = [
        _remeasure(trace, start - margin, rise, stop + margin, own)
        for start, rise, stop, own in zip(starts, rises, stops, widths, strict=True)
    ]
    height = float(np.median([pulse.height for pulse in measured]))
    if height <= 0 or (np.diff([pulse.rise for pulse in measured]) <= 0).any():
        return None
    own = outlines(trace, starts, stops) / np.array([[pulse.height or height] for pulse in measured])
    outline = np.median(own, axis=0)
    shape = shapes(outline[None])[0]
    likeness = float(np.median(shapes(own) @ shape))
    rest = min(load.idle, 2 * (load.before + load.after))
    rests = np.concatenate([np.c_[starts - rest, starts], np.c_[stops, stops + rest]])
    unrests = [unrest(span) for span in _spans(traces, rests)]
    if not unrests:
        return None
    idle = np.median(unrests, axis=0)
    swing = np.median([np.ptp(span, axis=1) for span in _spans(traces, np.c_[starts, stops])], axis=0)
    needed = 2.5 if vibration else 4.0 if len(rises) > 3 else 10.0
    if likeness < (0.7 if vibration else 0.85) or height < needed * idle[channel]:
        return None
    if not vibration and _drift(trace, rests) * (load.before + load.after) > 0.6 * height:
        return None
    loads = _spans(samples[channel], np.c_[starts, stops] * size)
    if not vibration and height < 0.25 * np.median(
        [np.ptp(despiked(np.nan_to_num(x - x[0]))) for x in loads]
    ):
        return None  # a side effect of something larger
    own_rises = [(pulse.rise + 0.5) * size for pulse in measured]
    shift = float(np.median([pulse.rise for pulse in measured] - rises))
    pattern = Pattern(
        channel=channel,
        polarity=polarity,
        vibration=vibration,
        height=height,
        width=(width if vibration else float(np.median([p.width for p in measured] / stretches))) * size,
        before=(load.before + shift) * size,
        after=(load.after - shift) * size,
        margin=margin * size,
        period=float(np.quantile(np.diff(own_rises) / stretches[1:], 0.25)) if len(rises) > 1 else None,
        outgrown=1.5,
        outline=outline.tolist(),
        shape=shape.tolist(),
        likeness=min(0.98, 1 - 5 * (1 - likeness)),
        unrest=np.maximum(
            STRAY_LOAD * swing, np.maximum(2.5 * idle, 1.3 * np.quantile(unrests, 0.75, axis=0))
        ).tolist(),
    )
    return pattern, own_rises


def _new_window(load: Extent | None) -> tuple[Extent, float] | None:
    """The load and its margin."""
    if load is None or load.idle < 0.08 * (load.before + load.after):
        return None
    return load, min(max(2.0, MARGIN * (load.before + load.after)), 0.6 * load.idle)


def _kept_window(old: Pattern, width: float, load: Extent | None) -> tuple[Extent, float] | None:
    """The old window if it still fits, so that windows do not change with a ripple at the edge of notice."""
    if load is None or not 0.85 < width / old.width < 1.18:
        return None
    spare = (old.before - load.before, old.after - load.after)
    idle = load.idle - sum(spare)
    if (
        min(spare) < -0.25 * old.margin
        or sum(spare) > 1.5 * (load.before + load.after)
        or idle < 1.2 * old.margin
    ):
        return None
    return Extent(old.before, old.after, idle), old.margin


def _remeasure(trace: Floats, start: float, rise: float, stop: float, width: float) -> Pulse:
    """The anchor's pulse as it looks from the idle before it, without its neighbours."""
    first = max(0, int(start))
    own = trace[first : int(stop) + 2]
    heights = prominence(own, int(REACH_WIDTHS * width))
    found = [
        Pulse(p.rise + first, p.fall + first, p.height)
        for p in pulses(own, heights, 0.2 * float(heights.max()))
    ]
    return min(found, key=lambda p: abs(p.rise - rise), default=Pulse(rise, rise + width, 0.0))


def _spans(traces: Floats, spans: Floats) -> list[Floats]:
    """Those (start, stop) spans of the traces that hold at least two bins."""
    cuts = [traces[..., max(0, int(start) + 1) : max(0, int(stop) + 1)] for start, stop in spans]
    return [cut for cut in cuts if cut.shape[-1] >= 2]


def _drift(trace: Floats, rests: Floats) -> float:
    """The usual slope at rest. A drifting amplifier that is reset now and then draws a saw, not loads."""
    return abs(float(np.median([(rest[-1] - rest[0]) / (len(rest) - 1) for rest in _spans(trace, rests)])))
