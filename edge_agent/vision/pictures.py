"""The one place where a picture file becomes pixels."""

import warnings
from pathlib import Path

import cv2
import numpy as np
from natsort import natsorted
from PIL import Image, ImageOps, UnidentifiedImageError

from edge_agent.errors import InputError
from edge_agent.types import Pixels

MAX_MEGAPIXELS = 64
SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp")
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "PPM", "WEBP")  # some of Pillow's others start outside programs


def is_picture(path: Path) -> bool:
    """By name alone. Hidden files, such as macOS's `._part.jpg`, are not pictures."""
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def pictures_under(folder: Path) -> list[Path]:
    """At any depth and in natural order, without those in hidden folders or an archive's `__MACOSX`."""
    return natsorted(
        path
        for path in folder.rglob("*")
        if is_picture(path)
        and not path.is_dir()
        and not any(name.startswith((".", "__")) for name in path.relative_to(folder).parent.parts)
    )


def read_picture(path: Path) -> Pixels:
    """Upright as a viewer shows it. Grey becomes three equal channels, 16 bits become 8, alpha is dropped."""
    too_large = InputError(f"{path} is refused: it has more than {MAX_MEGAPIXELS} megapixels.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_MEGAPIXELS * 10**6:
                raise too_large
            if image.mode == "F":
                raise InputError(f"{path} has floating-point pixels. Save it with 8 or 16 bits.")
            ImageOps.exif_transpose(image, in_place=True)
            return _pixels(image)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise InputError(f"{path} is not a JPEG, PNG, BMP, TIFF, PGM, PPM or WebP picture.") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read as a picture: {cause}.") from None


def _pixels(image: Image.Image) -> Pixels:
    if image.mode.startswith("I"):  # Pillow's own conversion would clip at 255 instead of scaling
        levels = (np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8)
    else:
        levels = np.asarray(image if image.mode in ("L", "RGB") else image.convert("RGB"))
    order = cv2.COLOR_GRAY2BGR if levels.ndim == 2 else cv2.COLOR_RGB2BGR
    return np.asarray(cv2.cvtColor(levels, order), dtype=np.uint8)
