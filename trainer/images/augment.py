"""The changes of light, focus and position that a camera on a press sees."""

import cv2
import numpy as np

from edge_agent.types import Pixels

_SHIFT = 0.08  # of the picture's side
_TURN_DEG = 3.0
_GAIN = 0.25
_GAMMA = 0.2
_BLUR_PX = 0.9
_NOISE_LEVELS = 4.0


def augment(picture: Pixels, random: np.random.Generator, *, measuring: bool) -> Pixels:
    """Where wear is measured, nothing is mirrored or scaled: a burr must stay a burr, and as high."""
    size = len(picture)
    if not measuring:
        picture = np.ascontiguousarray(picture[:: random.choice((1, -1)), :: random.choice((1, -1))])
    # Turning blurs a little, so half of the pictures move by whole pixels only.
    turn_deg = random.uniform(-_TURN_DEG, _TURN_DEG) if random.random() < 0.5 else 0.0
    move = cv2.getRotationMatrix2D((size / 2, size / 2), turn_deg, 1)
    move[:, 2] += np.rint(random.uniform(-_SHIFT, _SHIFT, 2) * size)
    border = cv2.BORDER_REPLICATE if measuring else cv2.BORDER_REFLECT
    moved = cv2.warpAffine(picture, move, (size, size), flags=cv2.INTER_CUBIC, borderMode=border)
    if random.random() < 0.2:
        moved = cv2.GaussianBlur(moved, (0, 0), random.uniform(0.3, _BLUR_PX))
    gain, gamma = np.exp(random.uniform(-1, 1, 2) * (_GAIN, _GAMMA))
    levels = (255 * gain * np.linspace(0, 1, 256) ** gamma).astype(np.float32)[moved]
    if random.random() < 0.2:
        levels += random.uniform(0, _NOISE_LEVELS) * random.standard_normal((size, size, 1), np.float32)
    return np.asarray(np.rint(levels.clip(0, 255)), np.uint8)
