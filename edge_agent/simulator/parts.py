"""Pictures of blanked parts: a close, oblique view of the cut edge, with the burr upwards.

The edge is shaded flat, as if unrolled, and `optics` bends it round the part and photographs it.
"""

from functools import cache

import cv2
import numpy as np

from edge_agent.simulator.chance import generator, wander
from edge_agent.simulator.edge import Edge, Strip, cut_edge
from edge_agent.simulator.optics import CANVAS_MM, CANVAS_PX, photograph
from edge_agent.simulator.truth import FAULTS, Truth
from edge_agent.types import Floats, Pixels

SIZE_PX = 224

_PIXEL_MM = CANVAS_MM / CANVAS_PX
_ALONG_MM = (np.arange(CANVAS_PX, dtype=np.float32) - CANVAS_PX / 2) * _PIXEL_MM
_FORESHORTENING = 0.92  # the camera looks down by 23 degrees
_HEIGHT_MM = (1.1 - _ALONG_MM / _FORESHORTENING)[:, None]
_TEXTURE_PX = 1024
_ANY_STRIP = Strip()


def render_part(
    radius_um: float, part_seed: int, view: int = 0, size_px: int = SIZE_PX, strip: Strip = _ANY_STRIP
) -> Pixels:
    """The radius only shapes the edge: light, pose, focus and noise depend on the seed and view alone."""
    edge = cut_edge(radius_um, part_seed, view, strip, _ALONG_MM)
    rng = generator(part_seed, f"picture {view}")
    finish = generator(part_seed if strip.coil_seed is None else strip.coil_seed, "finish").uniform(-1, 1, 2)
    lamp = float(rng.uniform(-0.7, 0.7))  # where along the edge its reflection lies, in mm
    gloss = np.exp(-(((_ALONG_MM - lamp) / float(rng.uniform(0.8, 1.3))) ** 2))

    scene = _belt(rng) * (1 - 0.85 * np.exp(np.minimum(_HEIGHT_MM, 0) / 0.2))  # in the part's shadow
    layers = (
        (0.0, _burnish(edge, gloss, rng)),
        (edge.burnish_end_mm, _fracture(edge, gloss, rng)),
        (edge.sheet_mm, _burr(edge, gloss, rng)),
        (edge.sheet_mm + edge.burr_mm, _face(edge, float(finish[0]), rng)),
    )
    for start_mm, shade in layers:
        scene += (shade - scene) * ((_HEIGHT_MM - start_mm) / _PIXEL_MM + 0.5).clip(0, 1)
    return photograph(scene, rng, size_px, warmth=0.03 * float(finish[1]))


def render_empty(seed: int, size_px: int = SIZE_PX) -> Pixels:
    """The belt with no part on it."""
    rng = generator(seed, "empty")
    return photograph(_belt(rng), rng, size_px)


def render_stroke(
    truth: Truth, life_seed: int, stroke: int, view: int = 0, size_px: int = SIZE_PX, station: int = 0
) -> Pixels:
    """The part that this stroke of a life cut, from that stroke's coil. Strokes count from 1."""
    row = stroke - 1
    part_seed = int(generator(life_seed, f"part {stroke} {station}").integers(2**63))
    if FAULTS[truth.fault[row, station]] == "empty":
        return render_empty(part_seed, size_px)
    coil_seed = int(generator(life_seed, f"coil {truth.coil[row]}").integers(2**63))
    strip = Strip(float(truth.thickness[row]), float(truth.ductility[row]), coil_seed)
    return render_part(float(truth.radius_um[row, station]), part_seed, view, size_px, strip)


def _belt(rng: np.random.Generator) -> Floats:
    shade: Floats = 0.045 * (1 + 0.16 * _texture(rng, 1.5, 1.5) + 0.08 * _texture(rng, 9, 14))
    return shade


def _burnish(edge: Edge, gloss: Floats, rng: np.random.Generator) -> Floats:
    """A mirror with scores along the stroke. Below it the rollover turns away, and mirrors the dark belt."""
    grooves = 0.6 * wander(rng, CANVAS_PX, 1.6) + 0.4 * wander(rng, CANVAS_PX, 6)
    scores = 0.6 * grooves + 0.5 * _texture(rng, 0.7, 22)
    turned = (1 - _HEIGHT_MM / edge.rollover_mm).clip(0, 1)
    mirror = (0.24 + 0.5 * gloss) * (1 + 0.26 * edge.scoring * scores + 0.05 * _texture(rng, 9, 14))
    rolled = (0.2 + 0.16 * gloss) * (1 - 0.85 * turned) * (1 + 0.14 * _texture(rng, 1.5, 1.5))
    shade: Floats = mirror + (rolled - mirror) * (4 * turned).clip(0, 1)
    return shade


def _fracture(edge: Edge, gloss: Floats, rng: np.random.Generator) -> Floats:
    """Dull and grainy, with facets that glint, and a shaded step where the crack began."""
    grain = 0.75 * _texture(rng, 0.8, 0.8) + 0.5 * _texture(rng, 2.6, 1.6) + 0.25 * _texture(rng, 9, 4)
    step = 1 - 0.5 * np.exp(np.minimum(edge.burnish_end_mm - _HEIGHT_MM, 0) / 0.05)
    shade: Floats = (0.15 + 0.1 * gloss) * step * np.exp(0.33 * grain) + gloss * (grain - 1.9).clip(0) * 0.6
    return shade


def _burr(edge: Edge, gloss: Floats, rng: np.random.Generator) -> Floats:
    """Drawn-out metal: dark at its root, and bright along its torn crest."""
    up = ((_HEIGHT_MM - edge.sheet_mm) / edge.burr_mm).clip(0, 1)
    torn = np.exp(0.22 * _texture(rng, 1.0, 4) + 0.15 * _texture(rng, 0.8, 0.8))
    shade: Floats = (0.5 + 0.5 * gloss) * (0.17 + 0.6 * up * up) * torn
    return shade


def _face(edge: Edge, finish: float, rng: np.random.Generator) -> Floats:
    """The rolled sheet behind the burr, on which the burr casts a shadow."""
    behind_mm = (_HEIGHT_MM - edge.sheet_mm - edge.burr_mm).clip(0)
    lit = 1 - 0.75 * np.exp(-behind_mm / (float(rng.uniform(0.35, 0.6)) * edge.burr_mm))
    rolled = 1 + 0.07 * _texture(rng, 14, 0.8) + 0.06 * _texture(rng, 2.6, 1.6) + 0.04 * _texture(rng, 9, 4)
    shade: Floats = 0.3 * (1 + 0.2 * finish) * lit * rolled
    return shade


def _texture(rng: np.random.Generator, across_px: float, down_px: float) -> Floats:
    top, left = rng.integers(_TEXTURE_PX - CANVAS_PX, size=2)
    return _noise(across_px, down_px)[top : top + CANVAS_PX, left : left + CANVAS_PX]


@cache
def _noise(across_px: float, down_px: float) -> Floats:
    """Smooth noise of deviation 1. Cutting pieces from it is far cheaper than drawing each anew."""
    white = generator(0, f"{across_px} {down_px}").standard_normal((_TEXTURE_PX,) * 2, dtype=np.float32)
    smooth = np.asarray(cv2.GaussianBlur(white, (0, 0), sigmaX=across_px, sigmaY=down_px), np.float32)
    return smooth / float(smooth.std())
