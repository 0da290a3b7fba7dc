"""A macro lens and a colour sensor: pose, focus, light and noise."""

import cv2
import numpy as np

from edge_agent.types import Floats, Pixels

CANVAS_PX = 272
CANVAS_MM = 3.9
FIELD_MM = 3.2

_VIEW_PX = 224  # all that the lens resolves; a larger picture shows no more
_SAG_PER_MM = 0.033  # of the edge of a 12 mm blank, seen from above
_GRID_MM = np.linspace(-FIELD_MM / 2, FIELD_MM / 2, _VIEW_PX, dtype=np.float32)
_X_MM, _Y_MM = _GRID_MM[None, :], _GRID_MM[:, None]
_STEEL = np.array([1.015, 1.0, 0.985])  # blue, green, red


def photograph(scene: Floats, rng: np.random.Generator, size_px: int, warmth: float = 0.0) -> Pixels:
    """`scene` is the light from the unrolled edge, (CANVAS_PX, CANVAS_PX), with 1 for white."""
    tilt, zoom, left, up, slant_x, slant_y, exposure, lamp = rng.uniform(-1, 1, 8).tolist()
    x_mm = (1 + 0.015 * zoom) * (_X_MM + 0.05 * tilt * _Y_MM) + 0.15 * left
    y_mm = (1 + 0.015 * zoom) * (_Y_MM - 0.05 * tilt * _X_MM) + 0.13 * up + _SAG_PER_MM * x_mm * x_mm
    columns, rows = (mm * (CANVAS_PX / CANVAS_MM) + CANVAS_PX / 2 for mm in (x_mm, y_mm))
    view = cv2.remap(scene, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)

    sharp = cv2.GaussianBlur(view, (0, 0), rng.uniform(0.45, 1.0))
    out_of_focus = (np.abs(_Y_MM - float(rng.uniform(-0.5, 0.3))) / 1.6).clip(0, 1) ** 2
    light = sharp + (cv2.GaussianBlur(view, (0, 0), 1.8) - sharp) * out_of_focus
    light *= (1 + 0.07 * slant_x * _X_MM - 0.03 * _X_MM**2) * (1 + 0.07 * slant_y * _Y_MM - 0.03 * _Y_MM**2)
    # The square root is the sensor's gamma, after which its shot noise is the same at every brightness.
    grey = 255 * np.sqrt(light.clip(0) * 1.3**exposure)
    shrinking = size_px < _VIEW_PX
    sized = cv2.resize(
        grey, (size_px, size_px), interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    )
    sized = (sized + float(rng.uniform(1.5, 3.5)) * rng.standard_normal(sized.shape, dtype=np.float32)).clip(
        0
    )
    colour = _STEEL * (1 + (warmth + 0.025 * lamp) * np.array([-1, 0, 1]))
    return np.asarray(cv2.merge([cv2.convertScaleAbs(sized, alpha=gain) for gain in colour]), np.uint8)


def through_oil(pixels: Pixels, film: float) -> Pixels:
    """The picture through oil mist on the lens, from none (0) to a closed film (1)."""
    scattered = cv2.GaussianBlur(pixels, (0, 0), len(pixels) / 25)
    return np.asarray(cv2.addWeighted(pixels, 1 - film, scattered, 0.85 * film, 0), np.uint8)
