"""Tool lives in memory. Long lives are thinned as they are read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from edge_agent.errors import InputError
from edge_agent.readers import Recording
from edge_agent.types import Ints, Signal, Stroke
from trainer.inspections import Inspections

MIN_STROKES = 20
MOST_STROKES = 8192  # of one life: more tell nothing new about a curve as slow as wear
MOST_BYTES = 2**30  # of all lives
_BURST = 16  # strokes are kept in runs, so that their change from one to the next stays visible
_OTHER_UNIT = 50  # no coil, die or wear changes the force so many times; N for kN, or volts, do


@dataclass(frozen=True)
class Life:
    name: str
    strokes: tuple[Stroke, ...]  # `elapsed` covers those that were left out
    from_new: bool = True  # stroke 1 followed a regrind; otherwise the tool's age at the start is unknown

    @property
    def numbers(self) -> Ints:
        return np.cumsum([stroke.elapsed for stroke in self.strokes])


@dataclass(frozen=True)
class DataSet:
    signal: Signal
    lives: tuple[Life, ...]
    inspections: Inspections | None  # with each `run` spelled as its life's name


def thin(strokes: Iterable[Stroke], most_strokes: int, most_bytes: int) -> tuple[Stroke, ...]:
    """Evenly spaced runs of strokes, and the last one, from a life whose length is not known beforehand."""
    kept: list[tuple[int, int, Stroke]] = []  # position, stroke number, stroke
    stride, number, size, last = 1, 0, 0, None
    for position, stroke in enumerate(strokes):
        number += stroke.elapsed
        last = position, number, stroke
        if position // _BURST % stride == 0:
            kept.append(
                (
                    position,
                    number,
                    replace(
                        stroke,
                        samples=stroke.samples.astype(np.float32, copy=stroke.samples.base is not None),
                    ),
                )
            )
            size += stroke.samples.size * 4
        if len(kept) > most_strokes or (size > most_bytes and len(kept) > 4 * _BURST):
            stride *= 2
            kept = [each for each in kept if each[0] // _BURST % stride == 0]
            size = sum(each[2].samples.nbytes for each in kept)
    if last and kept[-1][0] != last[0]:
        kept.append(last)
    steps = np.diff([0, *(each[1] for each in kept)]).tolist()
    return tuple(replace(each[2], elapsed=step) for each, step in zip(kept, steps, strict=True))


def common_signal(recordings: Sequence[Recording]) -> Signal:
    first = recordings[0].signal
    for recording in recordings:
        signal = recording.signal
        channels = [[channel.casefold() for channel in each.channels] for each in (signal, first)]
        differences = {
            "channels": channels[0] != channels[1],
            f"unit ({signal.unit or 'none'} against {first.unit or 'none'})": signal.unit != first.unit,
            "sample rate": abs(signal.sample_rate_hz / first.sample_rate_hz - 1) > 0.01,
        }
        if differing := [what for what, differs in differences.items() if differs]:
            raise InputError(
                f"{recording.path.name} and {recordings[0].path.name} differ in their {differing[0]}, "
                "so they are not one data set."
            )
    return replace(first, has_cam=False, simulated=any(each.signal.simulated for each in recordings))


def check_one_scale(lives: Sequence[Life]) -> None:
    """Files that name no unit, or the wrong one, can only be told apart by their size."""
    typical = {}
    for life in lives:
        strokes = life.strokes[:: 1 + len(life.strokes) // 500]
        heights = np.array(
            [
                np.ptp(s.samples[np.isfinite(s.samples)]) if np.isfinite(s.samples).any() else 0
                for s in strokes
            ]
        )
        if heights.any():
            low, typical[life.name], high = np.quantile(
                heights[heights > 0], [0.05, 0.5, 0.95], method="lower"
            )
            if 700 < high / low < 1500:  # a press that runs empty gives other ratios
                raise InputError(
                    f"Some strokes of {life.name} reach {low:.3g} and others {high:.3g}, as if its files "
                    "mixed N and kN. Give each its unit, in its headings or its sidecar."
                )
    ranked = sorted(typical, key=typical.__getitem__)
    if ranked and typical[ranked[-1]] > _OTHER_UNIT * typical[ranked[0]]:
        raise InputError(
            f"The strokes of {ranked[0]} reach {typical[ranked[0]]:.3g} and those of {ranked[-1]} "
            f"{typical[ranked[-1]]:.3g}, so they are not in one unit. Give each its own in a sidecar."
        )
