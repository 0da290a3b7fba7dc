"""What the labels mean: plain class names, ordered wear classes, or continuous wear."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from natsort import natsorted

from edge_agent.errors import InputError
from edge_agent.readers.headings import fold
from edge_agent.types import Floats, Ints

MAX_CLASSES = 200
_MOST_STEPS = 32  # more distinct values are continuous wear
_BINS = 16
_LARGEST_RADIUS_MM = 2.0
_SHARED = 0.1  # of an ordered label's target, to each neighbour
_SMOOTHING = 0.1
_NUMBER = re.compile(r"([^\d.,]*?)[\s_=]*(\d+(?:[.,]\d+)?(?:e-\d+)?|[.,]\d+)[\s_]*(mm|um|%|pct)?")
_IN_UM = {"um": 1.0, "mm": 1000.0}


@dataclass(frozen=True)
class Labels:
    names: tuple[str, ...]
    values: tuple[float, ...] | None = None  # ascending; None for plain class names
    unit: str | None = None
    continuous: bool = False  # the values are then the centres of bins

    def classes(self, truth: Floats) -> Ints:
        """`truth` is a picture's wear, or for plain names the number of its class."""
        if self.values is None:
            return truth.astype(int)
        nearest: Ints = np.abs(truth[:, None] - np.array(self.values)).argmin(axis=1)
        return nearest

    def targets(self, truth: Floats) -> Floats:
        """Soft, and for wear such that the expected value is the true one."""
        count = len(self.names)
        if self.values is None:
            return np.eye(count)[self.classes(truth)] * (1 - _SMOOTHING) + _SMOOTHING / count
        between = np.stack([np.interp(truth, self.values, row) for row in np.eye(count)], axis=1)
        sharing, gaps = np.eye(count), np.diff(self.values)
        for i in range(1, count - 1):
            down = 2 * _SHARED * gaps[i] / (gaps[i - 1] + gaps[i])
            sharing[i, i - 1 : i + 2] = down, 1 - 2 * _SHARED, 2 * _SHARED - down
        return between @ sharing

    def describe(self) -> str:
        if self.values is None:
            shown = ", ".join(self.names[:8]) + (", ..." if len(self.names) > 8 else "")
            numbered = all(_NUMBER.fullmatch(fold(name)) for name in self.names)
            hint = " If they are wear, give --unit." if numbered else ""
            return f"The labels are {len(self.names)} plain classes without an order: {shown}.{hint}"
        kind = "continuous wear in {} bins" if self.continuous else "{} ordered wear classes"
        span = f"from {self.values[0]:g} to {self.values[-1]:g} {self.unit}"
        return f"The labels are {kind.format(len(self.names))}, {span}."


def read_labels(texts: Sequence[str], unit: str | None) -> tuple[Labels, Floats]:
    """With each picture's truth. `unit` is for numbers that name none; "none" forbids an order."""
    distinct = natsorted(set(texts))
    wear = None if unit == "none" else _wear(distinct, unit)
    if wear is None:
        if len(distinct) > MAX_CLASSES:
            raise InputError(f"There are {len(distinct)} labels, and {MAX_CLASSES} classes at most.")
        labels, truth = Labels(tuple(distinct)), {text: float(i) for i, text in enumerate(distinct)}
    else:
        truth, unit = wear
        named = {value: text for text, value in truth.items()}
        values = sorted(named)
        if len(values) > _MOST_STEPS:
            values = np.linspace(values[0], values[-1], _BINS).tolist()
            digits = max(0, 1 - int(np.floor(np.log10(values[1] - values[0]))))
            labels = Labels(tuple(f"{value:.{digits}f}" for value in values), tuple(values), unit, True)
        else:
            labels = Labels(tuple(named[value] for value in values), tuple(values), unit)
    if len(labels.names) < 2:
        raise InputError(f"All pictures have the label {texts[0]!r}. Training needs at least two.")
    return labels, np.array([truth[text] for text in texts])


def _wear(texts: list[str], given: str | None) -> tuple[dict[str, float], str] | None:
    found = {text: match for text in texts if (match := _NUMBER.fullmatch(fold(text)))}
    odd = [text for text in texts if text not in found or found[text][1] == "-"]
    if odd or len({match[1] for match in found.values()}) > 1:
        if given or len(texts) - len(odd) > _MOST_STEPS:
            fault = f"{odd[0]!r} is no wear value" if odd else "the words before their numbers differ"
            raise InputError(f"The labels should be wear, but {fault}. For class names, give --unit none.")
        return None
    numbers = {text: float(match[2].replace(",", ".")) for text, match in found.items()}
    units = {text: (match[3] or given or "").replace("%", "pct") for text, match in found.items()}
    named = set(units.values()) - {""}
    if not named:
        if max(numbers.values()) <= _LARGEST_RADIUS_MM and any(0 < n < 1 for n in numbers.values()):
            return numbers, "mm"  # no class is numbered 0.15, and no edge is measured to 0.15 µm
        if len(texts) > _MOST_STEPS:
            raise InputError(f"The {len(texts)} labels are numbers without a unit. Give --unit.")
        return None
    if bare := [text for text in texts if not units[text] and numbers[text]]:
        raise InputError(f"The label {bare[0]!r} has no unit, though others have. Give --unit.")
    if len(named) == 1:
        return numbers, named.pop()
    if "pct" in named:
        raise InputError("The labels mix per cent with lengths.")
    return {text: round(numbers[text] * _IN_UM.get(units[text], 0), 6) for text in texts}, "um"
