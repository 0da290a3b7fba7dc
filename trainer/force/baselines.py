"""What a wear monitor has to beat: a stroke counter, and the paper's estimator. Both are causal."""

from collections.abc import Sequence

import numpy as np

from edge_agent.types import Floats
from edge_agent.wear.growth import Growth
from trainer.stations import StationLife


def scaled_to_wear(
    lives: Sequence[StationLife], readings: Sequence[Floats], held_out: Floats, new_wear: float = 0.0
) -> Floats:
    """`held_out` through the straight line that best takes the lives' readings to their inspections."""
    inspected = [
        np.interp(life.inspected_at, life.numbers, each) for life, each in zip(lives, readings, strict=True)
    ]
    x, wear = np.concatenate(inspected), np.concatenate([life.inspected_wear for life in lives])
    # Through inspections at the regrind alone the line would be flat, and right at each of them.
    if not any(np.ptp(life.inspected_at) for life in lives):
        x, wear = np.append(x, [each[0] for each in readings]), np.append(wear, [new_wear] * len(lives))
    offset, gain = np.linalg.lstsq(np.column_stack([np.ones(len(x)), x]), wear)[0]
    scaled: Floats = offset + gain * held_out
    return scaled


def counters(lives: Sequence[StationLife], growth: Growth, strokes: Floats) -> dict[str, Floats]:
    """Wear from the count since a regrind alone, in each of the ways that a plant might try."""
    counted = [life for life in lives if life.from_new]
    lines = {
        name: scaled_to_wear(
            counted, [life.numbers**power for life in counted], strokes**power, growth.wear[0]
        )
        for name, power in (("straight line", 1.0), ("square root", 0.5))
        if counted
    }
    return lines | typical_curve(growth, strokes)


def typical_curve(growth: Growth, strokes: Floats) -> dict[str, Floats]:
    return {"typical wear curve": growth.wear_at(strokes / growth.life_strokes)}
