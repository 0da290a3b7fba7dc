"""The conditions of a cut: all that the force curves of both processes depend on."""

from dataclasses import dataclass

import numpy as np

from edge_agent.simulator.truth import FAULTS, Truth
from edge_agent.simulator.wear import LIMIT_RADIUS_UM, NEW_RADIUS_UM
from edge_agent.types import Floats, Ints

SCATTER_DRAWS = 5


@dataclass(frozen=True, slots=True)
class Cut:
    """Columns of shape (strokes, 1). Factors are 1 for a new edge in the nominal strip."""

    thickness: Floats
    force: Floats  # thickness x shear strength
    rise: Floats  # of the penetration at which the strip yields
    fracture: Floats  # of the penetration at which it breaks
    friction: Floats  # on the punch's flank
    sheets: Floats  # 0, 1 or 2
    slug: Floats  # the load of a slug that is squeezed in the closed tool, in cutting forces
    cycle_s: Floats


def conditions(truth: Truth, rows: Ints, station: int, scatter: Floats, set_cycle_s: float) -> Cut:
    """`scatter` is (strokes, SCATTER_DRAWS) of unit deviation: no two cuts of one strip are the same."""
    wear = (truth.radius_um[rows, station] - NEW_RADIUS_UM) / (LIMIT_RADIUS_UM - NEW_RADIUS_UM)
    cold, speed, thickness = truth.cold[rows], truth.speed[rows], truth.thickness[rows]
    double, slug, empty, broken = (truth.fault[rows, station] == code for code in range(1, len(FAULTS)))
    # Steel is a little stronger when cold or sheared fast; oil drags more when cold, and carries when fast.
    load = thickness * truth.strength[rows] * (1 + 0.012 * cold) * speed**0.02
    drag = truth.friction[rows] * (1 + 0.06 * cold) * speed**-0.08
    # The second sheet is cut by the first one's slug, and the two do not reach their peaks together.
    load = load * (1 + 0.85 * double) * ~empty * (1 - 0.45 * broken)
    columns = {
        "thickness": thickness,
        # A round edge presses in before it cuts, spreads the stress that starts the crack, and leaves
        # a smaller hole with more burr, which grips the punch.
        "force": load * (1 + 0.035 * wear) * (1 + 0.04 * (drag - 1)) * (1 + 0.003 * scatter[:, 0]),
        "rise": (1 + 0.07 * wear) * (1 + 0.5 * broken) * (1 + 0.006 * scatter[:, 1]),
        "fracture": truth.ductility[rows] * (1 + 0.05 * wear) * (1 + 0.005 * scatter[:, 2]),
        "friction": load * drag * (1 + 0.08 * wear) * (1 + 0.012 * (1 + 0.5 * wear) * scatter[:, 3]),
        "sheets": 1.0 + double - empty,
        "slug": slug * (0.45 + 0.08 * scatter[:, 4].clip(-2, 2)),
        "cycle_s": set_cycle_s / speed,
    }
    return Cut(**{name: column.astype(np.float32)[:, None] for name, column in columns.items()})
