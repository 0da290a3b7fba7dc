"""One picture: contrast, median blur, a global threshold and contour fill, and whether that holds."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import cv2
import numpy as np

from edge_agent.spreads import MAD_TO_SPREAD
from edge_agent.types import Bools, Floats, Ints
from trainer.worn_area.light import even_out

Shade: TypeAlias = Literal["brighter", "darker"]

_WORKING_SIDE = 800  # larger pictures are reduced, so that the blur means the same at any resolution
_BLUR_PIXELS = (5, 15)
_NOISE_AFTER_BLUR = 0.012  # of the grey level
_LEAST_SEPARATION = 5.0  # between the two grey levels, in their standard deviations
_LEAST_CONTRAST = 0.04  # between them, as a share of the brighter
_MOST_IN_DOUBT = 0.15  # pixels in the middle third between them, as a share of the smaller area
_HARMLESS_DOUBT = 0.015  # of the region
# The most mottle that a plain surface has, over its pixel noise. An SEM picture is noisy; a photo is not.
_PLAIN_MOTTLE_BY_NOISE = ((0.003, 0.013, 0.033, 0.1), (0.01, 0.04, 0.04, 0.12))
_THIRD_LEVEL = 0.02  # of the region: a smaller third grey level is dirt, or the glow of an edge
_SPECK = 0.0002  # of the region: smaller spots are dust
_LARGEST_HOLE = 0.01  # of the region: a larger island within worn surface is intact


@dataclass(frozen=True, slots=True)
class Surface:
    bright: Bools | None  # the brighter of two distinct grey levels; None if there are not two
    contrast: float  # between the two levels, as a share of the brighter
    mottle: float  # how far patches stray from the usual grey level, as a share of it
    plain: bool = False  # no patch stands out of the noise
    has_third_level: bool = False  # usually the background beyond the tool


def examine(grey: Floats) -> Surface:
    if (scale := _WORKING_SIDE / max(grey.shape)) < 1:
        size = [max(_BLUR_PIXELS[1], round(side * scale)) for side in grey.shape[::-1]]
        grey = np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA))
    evened = even_out(grey)
    black, white = np.percentile(evened, [0.01, 99.99])
    if white - black <= 1e-3 * white or np.median(evened) <= 0:
        return Surface(None, 0.0, np.inf)  # blank: no microscope gives that
    stretched = np.rint((evened - black) * (255 / (white - black))).clip(0, 255).astype(np.uint8)
    noise = _pixel_noise(evened)
    blur = int(np.clip(1.25 * noise / _NOISE_AFTER_BLUR, *_BLUR_PIXELS)) | 1
    blurred = np.asarray(cv2.medianBlur(stretched, blur), dtype=np.uint8)
    levels = black + np.arange(256) * (white - black) / 255
    patches = cv2.GaussianBlur(levels[blurred], (0, 0), 3)
    low, usual, high = np.percentile(patches, [0.25, 50, 99.75])
    mottle = float(max(usual - low, high - usual) / max(usual, 1e-6))
    counts = np.bincount(blurred.ravel(), minlength=256)
    if (split := _split(counts, levels, 5 * _SPECK * blurred.size)) is None:
        return Surface(None, 0.0, mottle, plain=bool(mottle <= np.interp(noise, *_PLAIN_MOTTLE_BY_NOISE)))
    threshold, contrast = split
    darker = np.arange(256) <= threshold
    if any(_split(counts * side, levels, _THIRD_LEVEL * blurred.size) for side in (darker, ~darker)):
        return Surface(None, 0.0, mottle, has_third_level=True)
    return Surface(blurred > threshold, contrast, mottle)


def _pixel_noise(grey: Floats) -> float:
    """As a share of the grey level, from second differences, which edges and shading hardly reach."""
    differences = np.diff(np.diff(grey, axis=0), axis=1)
    return float(MAD_TO_SPREAD * np.median(np.abs(differences)) / 2 / np.median(grey))


def _split(counts: Ints, levels: Floats, fewest_pixels: float) -> tuple[int, float] | None:
    """The threshold and the contrast, if the histogram has two distinct levels.

    Otsu's threshold cuts through the intact surface when little is worn. So every threshold is tried that
    lies halfway between the means of its two sides, and the one that parts them best is judged.
    """
    best: tuple[float, int, float] | None = None
    for threshold in range(255):
        sides = (slice(0, threshold + 1), slice(threshold + 1, 256))
        smaller = min(counts[side].sum() for side in sides)
        if smaller < fewest_pixels:
            continue
        dark, bright = (np.average(levels[side], weights=counts[side]) for side in sides)
        if abs((dark + bright) / 2 - levels[threshold : threshold + 2].mean()) > levels[1] - levels[0]:
            continue
        spreads = [np.cov(levels[side], fweights=counts[side], ddof=0) for side in sides]
        separation = (bright - dark) / np.sqrt(np.mean(spreads) + 1e-12)
        in_doubt = counts[np.abs(levels - (dark + bright) / 2) < (bright - dark) / 6].sum()
        contrast = (bright - dark) / max(float(bright), 1e-6)
        sharp = in_doubt <= max(_MOST_IN_DOUBT * smaller, min(_HARMLESS_DOUBT * counts.sum(), smaller / 2))
        distinct = separation >= _LEAST_SEPARATION and contrast >= _LEAST_CONTRAST
        if sharp and distinct and (best is None or separation > best[0]):
            best = (separation, threshold, float(contrast))
    return best[1:] if best else None


def worn_mask(bright: Bools, worn: Shade) -> Bools:
    """Pits and ridges within a worn patch can have the intact surface's grey; its contour takes them in."""
    mask = (bright if worn == "brighter" else ~bright).astype(np.uint8)
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return mask > 0
    is_hole = hierarchy[0, :, 3] >= 0
    # Holes first: a speck's own hole, filled later, would bring the speck back.
    for holes, largest in ((True, _LARGEST_HOLE), (False, _SPECK)):
        for index in np.flatnonzero(is_hole == holes).tolist():
            if cv2.contourArea(contours[index]) < largest * mask.size:
                cv2.drawContours(mask, [contours[index]], -1, int(holes), cv2.FILLED)
    return mask > 0
