"""SEM-like pictures of a punch flank with a known worn share. They are drawn, not measured."""

import cv2
import numpy as np


def field(rng, shape, across, along):
    """Smooth noise of unit deviation, with features of about these sizes in pixels."""
    coarse = rng.standard_normal((shape[0] // across + 2, shape[1] // along + 2))
    smooth = cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
    return smooth / smooth.std()


def render(
    share,
    *,
    worn="brighter",
    bits=8,
    seed=0,
    shape=(360, 480),
    light=0.25,
    noise=0.06,
    contrast=1.6,
    bar="bottom",
):
    """A ragged worn band with flaked patches, on ground steel, with pits, dust and a data bar."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[-1 : 1 : shape[0] * 1j, -1 : 1 : shape[1] * 1j]
    exposure = y + 0.25 * field(rng, shape, 60, 45) + 0.05 * field(rng, shape, 12, 9)
    mask = exposure < np.quantile(exposure, share)
    pits = (field(rng, shape, 5, 5) > 2.1) & (cv2.erode(mask.astype(np.uint8), np.ones((13, 13))) > 0)
    intact_grey, worn_grey = (0.36, 0.36 * contrast) if worn == "brighter" else (0.36 * contrast, 0.36)
    grey = np.where(
        mask & ~pits,
        worn_grey * (1 + 0.04 * field(rng, shape, 8, 4)),
        intact_grey * (1 + 0.02 * field(rng, shape, 80, 2)),
    )
    for _ in range(6):
        cv2.circle(grey, (int(rng.integers(shape[1])), int(rng.integers(shape[0]))), 2, 0.9, -1)
    tilt = rng.uniform(0, 2 * np.pi)
    grey = cv2.GaussianBlur(grey, (0, 0), 0.8)
    grey *= 1 + light * (np.cos(tilt) * x + np.sin(tilt) * y - 0.3 * (x**2 + y**2))
    grey += noise * np.sqrt(grey) * rng.standard_normal(shape)
    if bar:
        strip = np.full((shape[0] // 8, shape[1]), 255 * (seed % 2), np.uint8)
        ink = 255 - int(strip[0, 0])
        cv2.putText(strip, "EHT = 15.00 kV   WD = 10.1 mm   Mag = 100 X", (8, 18), 0, 0.5, ink)
        cv2.rectangle(strip, (8, 28), (130, 32), ink, -1)
        grey = np.vstack([grey, strip / 255] if bar == "bottom" else [strip / 255, grey])
    return np.rint(grey.clip(0, 1) * (2**bits - 1)).astype(f"uint{bits}")


def save(path, picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    assert cv2.imwrite(str(path), picture)
    return path
