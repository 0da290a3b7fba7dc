"""Loading a picture, and the part of it that shows the tool."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image

from edge_agent.errors import InputError
from edge_agent.types import Floats
from trainer.region import Region

_MOST_PIXELS = 64_000_000
_SMALLEST_SIDE = 64
_TALLEST_BAR = 0.3  # of the picture


def load_grey(path: Path) -> Floats:
    """With the file's own grey levels, be they 8 or 16 bits."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:  # of vendors' odd tags
            if image.width * image.height > _MOST_PIXELS:
                raise InputError(f"{path} has more than {_MOST_PIXELS // 10**6} megapixels.")
            deep = image.mode.startswith(("I", "F"))
            grey = np.asarray(image if deep else image.convert("L"), dtype=np.float32)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} cannot be read as a picture: {error}.") from error
    if not np.isfinite(grey).all() or grey.min() < 0:
        raise InputError(f"{path} has negative or missing grey levels. Save it with 8 or 16 bits.")
    return grey


def choose_region(path: Path, grey: Floats, wanted: Region | None) -> Region:
    """The wanted region, or the whole picture, without a data bar at the top or the bottom."""
    height, width = grey.shape
    x, y, wanted_width, wanted_height = wanted or (0, 0, width, height)
    if x + wanted_width > width or y + wanted_height > height:
        raise InputError(f"The region reaches outside {path}, which has {width} x {height} pixels.")
    if min(wanted_width, wanted_height) >= _SMALLEST_SIDE:
        # A bar is drawn, so its neighbouring pixels are all but equal; measured pixels differ by their noise.
        steps = np.abs(np.diff(grey, axis=1))
        drawn = (steps <= 0.3 * np.median(steps)).mean(axis=1)
        margin = 8 if path.suffix.lower() in (".jpg", ".jpeg") else 2  # JPEG smears a bar over its block
        top = max(y, _bar_rows(drawn, margin))
        bottom = min(y + wanted_height, height - _bar_rows(drawn[::-1], margin))
        if bottom - top >= _SMALLEST_SIDE:
            return Region(x, top, wanted_width, bottom - top)
    raise InputError(f"{path}: the region to measure is under {_SMALLEST_SIDE} pixels wide or high.")


def _bar_rows(drawn: Floats, margin: int) -> int:
    """Of a bar that starts at row 0. It ends along a ruled line, which an overexposed patch does not."""
    for rows in range(int(_TALLEST_BAR * len(drawn)), 3, -1):
        inside, outside = drawn[rows - 1], drawn[rows : rows + 16].mean()
        if inside > 0.85 and drawn[rows] <= 0.85 and outside < inside - 0.3 and drawn[:rows].mean() > 0.6:
            return rows + margin
    return 0
