"""Tells a dark, overexposed, empty or blurred picture by how far it lies beyond the training pictures."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from edge_agent.types import Floats, Pixels

_MARGIN = 0.5  # of what the poorest training pictures show
_CLOSEST = 0.8
_POOREST = 0.005  # a few bad pictures among the training set must not open the guards
_MANY = 20  # among fewer pictures, none can be told to be bad


class Look(NamedTuple):
    """Each falls towards 0 with the flaw of the same position in `FLAWS`."""

    light: float  # mean grey level
    headroom: float  # from that to white
    contrast: float  # standard deviation, in grey levels
    sharpness: float  # fine detail over coarse detail


FLAWS = ("dark", "bright", "empty", "blurred")


@dataclass(frozen=True)
class Guards:
    least: Look

    @classmethod
    def learn(cls, looks: Floats) -> "Guards":
        """`looks` is (pictures, 4)."""
        poorest = np.quantile(looks, _POOREST, axis=0, method="higher" if len(looks) >= _MANY else "lower")
        # Clipping and blur destroy what the model measures, which dim light does not. So where the pictures
        # are much alike, those two guards lie only as far beyond the poorest as that lies from the median.
        alike = Look(*(poorest / np.median(looks, axis=0).clip(1e-9)).clip(_MARGIN, _CLOSEST).tolist())
        return cls(Look(*(poorest * alike._replace(light=_MARGIN, contrast=_MARGIN)).tolist()))

    def flaw(self, seen: Look) -> str | None:
        """The first that holds, since a dark picture also lacks contrast and an empty one sharpness."""
        return next(
            (w for w, value, least in zip(FLAWS, seen, self.least, strict=True) if value < least), None
        )


def look(picture: Pixels) -> Look:
    """Of a picture at the model's size, so that blur counts only where the model would see it."""
    import cv2

    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    light, contrast = (float(each[0, 0]) for each in cv2.meanStdDev(grey))
    # The finest scale is left out: sensor noise lives there, and stays when the focus goes.
    half = cv2.pyrDown(grey.astype(np.float32))
    eighth = cv2.pyrDown(cv2.pyrDown(half))
    fine, coarse = (float(cv2.meanStdDev(cv2.Laplacian(each, -1))[1][0, 0]) for each in (half, eighth))
    return Look(light, 255 - light, contrast, fine / max(coarse, 1e-3))
