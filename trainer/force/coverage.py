"""Which part of a tool's life the inspections show. A recording may start late or end early."""

from collections.abc import Sequence

import numpy as np

from edge_agent.errors import InputError
from trainer.force.curve import NEW, USUAL_SHAPE, usual_age
from trainer.stations import StationLife

_ENDED_EARLY = 0.7  # of the wear that the upper quartile of the lives reached
_STILL_NEW = 0.02  # of a typical life
_LEAST_SHOWN = 0.1  # of a life, over all lives


class TooFewInspections(InputError):
    """They cannot show how this tool wears."""


def largest_wear(lives: Sequence[StationLife]) -> float:
    return max(float(life.inspected_wear.max()) for life in lives)


def worn_out(lives: Sequence[StationLife]) -> list[StationLife]:
    """Without those that were stopped, or last inspected, well short of the others' wear."""
    reached = np.array([life.inspected_wear.max() for life in lives])
    least = _ENDED_EARLY * np.quantile(reached, 0.75)
    return [life for life, wear in zip(lives, reached, strict=True) if wear >= least]


def typical_strokes(lives: Sequence[StationLife]) -> float:
    """The length of a life: that of the whole ones, or else what the parts suggest."""
    scale = largest_wear(lives)
    if scale <= 0 or max(life.inspected_at[-1] for life in lives) < 2:
        raise TooFewInspections("The inspections show no worn tool. Each life needs one at least at its end.")
    if whole := [life for life in worn_out(lives) if life.from_new and life.inspected_at[-1] > 1]:
        return float(np.exp(np.mean([np.log(life.inspected_at[-1]) for life in whole])))
    strokes = shown = 0.0
    for life in lives:
        ages = usual_age(life.inspected_wear / scale)
        first_stroke, first_age = (1, 0) if life.from_new else (life.inspected_at[0], ages[0])
        if life.inspected_at[-1] > first_stroke:
            strokes, shown = strokes + life.inspected_at[-1] - first_stroke, shown + ages[-1] - first_age
    if shown < _LEAST_SHOWN:
        raise TooFewInspections(
            "The inspections do not show how fast this tool wears. That takes a life that was recorded from "
            "a regrind, or two inspections of one life with clear wear between them."
        )
    return float(strokes / shown)


def shows_new_tool(lives: Sequence[StationLife]) -> bool:
    still_new = max(1, _STILL_NEW * typical_strokes(lives))
    return any(life.from_new and life.inspected_at[0] <= still_new for life in lives)


def assumed_new_wear(lives: Sequence[StationLife], unit: str) -> float | None:
    """None where the data tell it: by an inspection, or by the signal of a new tool beside two of them."""
    if shows_new_tool(lives) or any(life.from_new and np.ptp(life.inspected_at) > 0 for life in lives):
        return None
    usual = 0.0 if unit == "pct" else USUAL_SHAPE[NEW] * largest_wear(lives)
    return float(min(usual, *(life.inspected_wear.min() for life in lives)))
