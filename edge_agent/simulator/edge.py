"""The shape of a blanked part's cut edge. The trends are those of blanking; their sizes are assumptions."""

from dataclasses import dataclass

import numpy as np

from edge_agent.simulator.chance import generator, wander
from edge_agent.types import Floats

SHEET_MM = 2.0
VIEWS = 4  # a quarter turn apart


@dataclass(frozen=True, slots=True)
class Strip:
    """What a part is cut from. Factors are 1 for the nominal strip."""

    thickness: float = 1.0
    ductility: float = 1.0
    coil_seed: int | None = None  # None: a strip of this part's own


@dataclass(frozen=True, slots=True)
class Edge:
    """Heights in mm above the rollover's side of the sheet, one for each point along the edge."""

    rollover_mm: Floats
    burnish_end_mm: Floats
    sheet_mm: float
    burr_mm: Floats  # above the sheet
    scoring: float  # how deeply the punch has scored the burnish, 0 to about 1


def cut_edge(radius_um: float, part_seed: int, view: int, strip: Strip, along_mm: Floats) -> Edge:
    """A round edge bends the sheet further before it cuts, and starts the crack late and up its flank."""
    part, here = generator(part_seed, "part"), generator(part_seed, f"edge {view % VIEWS}")
    coil = generator(part_seed if strip.coil_seed is None else strip.coil_seed, "coil").normal(size=3)
    own = part.normal(size=4)
    sheet_mm = SHEET_MM * strip.thickness * (1 + 0.025 * coil[0] * (strip.coil_seed is None) + 0.003 * own[0])

    # The punch is never quite central in the die, so the clearance swings once round the part.
    clearance = np.cos(part.uniform(0, 2 * np.pi) + 2 * np.pi * view / VIEWS + along_mm / 6)

    def ragged(length_mm: float) -> Floats:
        return wander(here, len(along_mm), length_mm / float(along_mm[1] - along_mm[0]))

    blunt = -np.expm1(-radius_um / 450)
    rollover = (0.07 + 0.13 * blunt) * strip.ductility * (1 + 0.03 * own[1] + 0.05 * clearance)
    burnish = (0.27 + 0.3 * blunt) * strip.ductility**2 * (1 + 0.02 * (coil[1] + own[2]) - 0.04 * clearance)
    tearing = 0.011 * ragged(0.5) + 0.006 * ragged(0.12) + 0.003 * ragged(0.035)
    burr_mm = (0.012 + 0.42 * blunt) * strip.ductility**2 * (1 + 0.03 * coil[2] + 0.05 * own[3])
    burr_shape = 1 + 0.1 * clearance + 0.09 * ragged(0.7) + 0.07 * ragged(0.15) + 0.05 * ragged(0.04)
    return Edge(
        rollover_mm=(sheet_mm * rollover * (1 + 0.02 * ragged(0.6))).astype(np.float32),
        burnish_end_mm=(sheet_mm * (rollover + burnish + tearing)).astype(np.float32),
        sheet_mm=float(sheet_mm),
        burr_mm=(burr_mm * burr_shape.clip(0.2)).astype(np.float32),
        scoring=float((0.3 + 0.7 * blunt) * np.exp(0.2 * part.normal())),
    )
