"""Shear-blanking on a crank press: punch, snap-through with ringing, push and withdraw."""

import numpy as np

from edge_agent.simulator.cut import Cut
from edge_agent.simulator.shapes import bump, ringing, shearing, span, step
from edge_agent.types import Floats

WINDOW = 0.36  # of a cycle, with bottom dead centre in its middle
CUTTING_FORCE_KN = 180.0

# Lengths are in nominal sheet thicknesses.
_CRANK_RADIUS = 6.25
_DIE_ENTRY = 0.6
_STRETCH = 1.35  # the press springs open under load, so the ram travels further than the punch
_MODES = ((420.0, 0.09, 0.36), (1150.0, 0.05, 0.12))  # Hz, damping ratio, share of the released load
_CRACK_S = 0.0003


def force(at: Floats, cut: Cut, sample_rate_hz: float) -> Floats:
    """In nominal cutting forces."""
    total = np.zeros_like(at)
    part = span(at, 0.03, 0.97)
    x = at[:, part]
    stack = cut.thickness * np.maximum(cut.sheets, 1)
    crank = (x - 0.5) * (2 * np.pi * WINDOW)
    travel = (_DIE_ENTRY + stack - _CRANK_RADIUS * (1 - np.cos(crank))) / stack  # past the strip's top

    breaks_at, yield_at = 0.46 * cut.fracture, 0.22 * cut.rise
    height_at_break = _DIE_ENTRY + stack * (1 - _STRETCH * breaks_at)
    crank_at_break = -np.arccos(1 - height_at_break / _CRANK_RADIUS)
    since_s = (crank - crank_at_break) * cut.cycle_s / (2 * np.pi)
    cracked = step(since_s, 0, max(_CRACK_S, 1.5 / sample_rate_hz))

    # Push and withdraw: the slug in the die and the strip on the punch, always against the motion.
    pushing = 0.11 * (1 - 0.45 * step(travel, 1.0, 0.5)) * (1 - step(x, 0.47, 0.04))
    withdrawing = 0.09 * step(x, 0.51, 0.05) * step(travel, 0.3 / cut.fracture, 0.6)
    total[:, part] = cut.friction * (pushing * cracked - withdrawing)
    total[:, part] += 0.02 * step(travel, 0, 1.0)  # the stripper plate's springs
    if cut.slug.any():
        total[:, part] += cut.slug * bump(x, 0.5, 0.12)

    early = slice(0, max(0, span(at, 0.03, 0.4).stop - part.start))
    punching = shearing(travel[:, early] / _STRETCH, yield_at) * (1 - cracked[:, early])
    total[:, part][:, early] += cut.force * punching

    # Snap-through: the frame lets go of the load at fracture and swings past zero, into reverse load.
    ring = sum(share * ringing(since_s, hz, damping, sample_rate_hz) for hz, damping, share in _MODES)
    total[:, part] += cut.force * shearing(breaks_at, yield_at) * ring * cracked * (1 - step(x, 0.85, 0.1))
    return total
