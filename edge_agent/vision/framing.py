"""From a camera's frame to the picture that the network sees. The trainer uses this very code."""

from dataclasses import dataclass

import numpy as np

from edge_agent.types import Pixels

_SAME_SHAPE = 0.02  # of the ratio of width to height


@dataclass(frozen=True)
class Framing:
    size_px: int  # of the network's square input
    region: tuple[int, int, int, int] | None = None  # x, y, width, height
    frame: tuple[int, int] | None = None  # width and height in training; None where they do not matter

    def crop(self, pixels: Pixels) -> Pixels | None:
        """The region, or None where the frame does not suit it.

        A frame of the same shape at another resolution has the region in the same place. A picture of just
        the region's size has been cropped already.
        """
        if pixels.ndim != 3 or pixels.shape[2] != 3 or pixels.dtype != np.uint8 or not pixels.size:
            return None
        height, width = pixels.shape[:2]
        if self.region and self.region[2:] == (width, height):
            return pixels
        across, down = (width / self.frame[0], height / self.frame[1]) if self.frame else (1, 1)
        if abs(across / down - 1) > _SAME_SHAPE:
            return None
        if self.region is None:
            return pixels
        x, y, wide, high = self.region
        left, right = round(x * across), round((x + wide) * across)
        top, bottom = round(y * down), round((y + high) * down)
        return pixels[top:bottom, left:right] if left < right <= width and top < bottom <= height else None

    def resize(self, crop: Pixels) -> Pixels:
        """Every pixel counts, as in OpenCV's area method, but that is quick only when it halves."""
        import cv2  # an agent without a camera does not pay for it

        height, width = (self.size_px << max(0, (n // self.size_px).bit_length() - 1) for n in crop.shape[:2])
        picture = cv2.resize(crop, (width, height), interpolation=cv2.INTER_LINEAR)
        while max(width, height) > self.size_px:
            width, height = max(self.size_px, width // 2), max(self.size_px, height // 2)
            picture = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
        return np.asarray(picture, dtype=np.uint8)
