"""Small data sets, and `classify` in this process."""

import json

import cv2
import numpy as np
from typer.testing import CliRunner

from edge_agent.cli import app


def save(file, pixels):
    file.parent.mkdir(parents=True, exist_ok=True)
    assert cv2.imwrite(str(file), pixels)
    return file


def texture(seed, size=32):
    coarse = np.random.default_rng(seed).integers(40, 216, (size // 4, size // 4, 3), dtype=np.uint8)
    return cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)


def bar(share, seed, size=32):
    """A bright bar over that share of a texture's height."""
    pixels = texture(seed, size) // 2
    pixels[: round(share * size)] += 110
    return pixels


def write_bars(folder, count=20):
    for number in range(2 * count):
        name, share = [("low", 0.2), ("high", 0.8)][number % 2]
        save(folder / name / f"{number}.png", bar(share, number))
    return folder


def classify(*arguments):
    result = CliRunner().invoke(app, ["classify", *map(str, arguments)], catch_exceptions=False)
    return [json.loads(line) for line in result.stdout.splitlines()], result
