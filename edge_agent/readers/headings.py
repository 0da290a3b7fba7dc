"""Names and units in column headings, such as `punch [kN]`, `Time (ms)` or `force_N`."""

import re

SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "msec": 1e-3, "us": 1e-6, "ns": 1e-9}
WEAR_UNITS = {"um": "um", "mm": "mm", "pct": "pct", "%": "pct"}
_CONVERSIONS = {
    "n": ("kN", 1e-3),
    "newton": ("kN", 1e-3),
    "newtons": ("kN", 1e-3),
    "kilonewton": ("kN", 1.0),
    "kilonewtons": ("kN", 1.0),
    "kgf": ("kN", 9.80665e-3),
    "lbf": ("kN", 4.4482216152605e-3),
    "dan": ("kN", 1e-2),
    "kn": ("kN", 1.0),
    "mn": ("kN", 1e3),
    "v": ("V", 1.0),
    "volt": ("V", 1.0),
    "volts": ("V", 1.0),
    "mv": ("V", 1e-3),
}
_BRACKETED = re.compile(r"(.*?)[\s_]*[(\[]\s*([^\d()\[\]][^()\[\]]*?)\s*[)\]]")
_SUFFIXED = re.compile(r"(?:(.*?)(?:[\s_]+in)?[\s_/-]+)?([^\s_/-]+)")
_OTHER_UNITS = {*WEAR_UNITS, "bar", "rpm", "deg"}
_LONGEST_HEADING = 200


def fold(text: str) -> str:
    """Text for comparing: lower case, with `u` for either of Unicode's two micro signs."""
    return text.strip().casefold().replace("\N{GREEK SMALL LETTER MU}", "u")


def is_unit(text: str) -> bool:
    return fold(text) in SECONDS or fold(text) in _CONVERSIONS or fold(text) in _OTHER_UNITS


def split_heading(heading: str) -> tuple[str, str | None]:
    """The name and the unit. Without brackets, only a unit that is known counts as one."""
    heading = heading.strip()[:_LONGEST_HEADING]
    if match := _BRACKETED.fullmatch(heading):
        return match[1], match[2]
    if (match := _SUFFIXED.fullmatch(heading)) and is_unit(match[2]) and (match[1] or len(match[2]) > 1):
        return match[1] or "", match[2]
    return heading, None


def conversion(unit: str) -> tuple[str, float]:
    """The unit in which such samples are delivered, and the factor that takes them there."""
    if unit == "mN":  # the one unit in which letter case decides
        return "kN", 1e-6
    return _CONVERSIONS.get(fold(unit).replace(" ", ""), (unit, 1.0))
