"""A rectangle of a picture, as users type it."""

import re
from typing import NamedTuple

from edge_agent.errors import InputError
from edge_agent.types import Floats


class Region(NamedTuple):
    """In pixels from the top left."""

    x: int
    y: int
    width: int
    height: int

    def of(self, grey: Floats) -> Floats:
        return grey[self.y : self.y + self.height, self.x : self.x + self.width]


def parse_region(text: str) -> Region:
    if not re.fullmatch(r"\d+([\s,;]+\d+){3}", text.strip()):
        raise InputError(f"The region {text!r} is not X,Y,WIDTH,HEIGHT in pixels, such as 0,0,1024,700.")
    return Region(*map(int, re.findall(r"\d+", text)))
