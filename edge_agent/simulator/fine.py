"""Fine-blanking: clamping, blanking against the counter punch, pre-stripping and stripping."""

import numpy as np

from edge_agent.simulator.cut import Cut
from edge_agent.simulator.shapes import bump, ringing, shearing, span, step
from edge_agent.types import Floats

WINDOW = 0.72  # of a cycle
CUTTING_FORCE_KN = 520.0

_CUT_THROUGH = 0.54  # where the punch reaches the die, whatever the strip
_CUT_LENGTH = 0.25  # of one nominal thickness, at the ram's slow cutting speed
_COUNTER_FORCE = 0.2  # hydraulic, so the same for every strip
_RELEASE = 0.62


def force(at: Floats, cut: Cut, sample_rate_hz: float) -> Floats:
    """In nominal cutting forces."""
    total = np.zeros_like(at)
    loaded = np.minimum(cut.sheets, 1)
    second_sheet = cut.sheets - loaded
    touch = 0.11 - 0.06 * (cut.thickness - 1) - 0.03 * second_sheet

    part = span(at, 0.05, _RELEASE + 0.04)  # the hydraulic load; an empty tool closes on its stops
    holding = step(at[:, part], touch, 0.05) - step(at[:, part], _RELEASE, 0.04)
    total[:, part] += _COUNTER_FORCE * (0.15 + 0.85 * loaded) * holding

    part = span(at, 0.05, 0.24)  # the V-ring sinks in
    total[:, part] += 0.17 * np.sqrt(cut.force) * bump(at[:, part], touch + 0.055, 0.04)

    part = span(at, 0.2, _RELEASE + 0.04)
    x, length = at[:, part], _CUT_LENGTH * cut.thickness * (1 + 0.2 * second_sheet)
    penetration = (x - _CUT_THROUGH) / length + 1
    # Under pressure from all sides the strip flows almost to the end, and parts without a snap.
    joined = 1 - step(penetration, 0.72 * cut.fracture, 0.25)
    total[:, part] += cut.force * shearing(penetration, 0.2 * cut.rise) * joined
    sliding = penetration.clip(0, 1) * (1 - step(x, _RELEASE - 0.05, 0.06))
    total[:, part] += 0.07 * cut.friction * sliding
    if cut.slug.any():
        total[:, part] += cut.slug * bump(x, 0.56, 0.06)

    part = span(at, _RELEASE + 0.03, 0.78)  # pre-stripping: the tool rings as it is unloaded
    x = at[:, part]
    since_s = (x - (_RELEASE + 0.03)) * WINDOW * cut.cycle_s
    fading = step(x, _RELEASE + 0.03, 0.01) - step(x, 0.74, 0.04)
    total[:, part] -= 0.025 * loaded * fading * ringing(since_s, 45, 0.08, sample_rate_hz, lag=np.pi / 2)

    part = span(at, 0.76, 0.96)  # stripping: the strip sticks, breaks loose and slides off the punch
    x = at[:, part]
    gripping = step(x, 0.77, 0.025) * (1 - step(x, 0.80, 0.125 * cut.thickness * np.sqrt(cut.fracture)))
    total[:, part] -= cut.friction * (0.13 * gripping + 0.025 * bump(x, 0.797, 0.015))
    return total
