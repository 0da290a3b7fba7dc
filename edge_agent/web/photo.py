"""The last part's photo, in one piece with its result so that the two always belong together."""

import base64
from typing import Any

from edge_agent.news import PartNews

LONGEST_SIDE = 640


def describe_photo(news: PartNews) -> dict[str, Any]:
    import cv2  # a press without a camera never pays for it

    pixels: Any = news.pixels
    height, width = pixels.shape[:2]
    if (scale := LONGEST_SIDE / max(height, width)) < 1:
        size = max(1, round(width * scale)), max(1, round(height * scale))
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    _, jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 85])
    return {"message": news.message, "jpeg": base64.b64encode(jpeg.tobytes()).decode()}
