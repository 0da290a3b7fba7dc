"""The rate, unit and start that a file states beside its samples, in title rows, properties or variables."""

import re
from collections.abc import Mapping
from contextlib import suppress

from edge_agent.readers.cells import parse_number
from edge_agent.readers.headings import SECONDS, fold, is_unit, split_heading

_RATE = re.compile(r"(?:fs|sr|(?:sampl(?:e|ing)|scan|abtast)(?:rate|freq(?:uency|uenz)?))(?:in)?(k?hz)?")
_STEP = re.compile(r"(?:dt|deltat|sampl(?:e|ing)(?:interval|period|time))(s|ms|us)?")
_AMOUNT = re.compile(r"(\d[\d.,' ]*(?:e[+-]?\d+)?) ?([a-z/]*)")
_HERTZ = {"": 1.0, "hz": 1.0, "s/s": 1.0, "sps": 1.0, "khz": 1e3, "ks/s": 1e3, "mhz": 1e6}
_PLAUSIBLE_HZ = (100.0, 1e6)  # 10.000 Hz is not ten, and a bare 10 may mean kHz


def stated_rate_hz(facts: Mapping[str, object]) -> float | None:
    """None unless the facts give just one rate."""
    rates_hz = set()
    for heading, value in facts.items():
        name, unit = _key(heading)
        kind, amount = _RATE.fullmatch(name) or _STEP.fullmatch(name), _AMOUNT.fullmatch(fold(str(value)))
        if not kind or not amount:
            continue
        unit = amount[2] or unit or kind[1] or ""
        for mark in ".," if isinstance(value, str) else ".":
            with suppress(ValueError, KeyError, ZeroDivisionError):
                number = parse_number(amount[1].strip(), mark)
                rate_hz = number * _HERTZ[unit] if kind.re is _RATE else 1 / (number * SECONDS[unit or "s"])
                if _PLAUSIBLE_HZ[0] <= rate_hz <= _PLAUSIBLE_HZ[1]:
                    rates_hz.add(float(f"{rate_hz:.7g}"))
    return rates_hz.pop() if len(rates_hz) == 1 else None


def stated_unit(facts: Mapping[str, object]) -> str | None:
    return _text(facts, r"(force|y)?units?(string)?|einheit")


def stated_date(facts: Mapping[str, object]) -> str | None:
    day = _text(facts, r"(start)?(date|datum)")
    time = _text(facts, r"start(ed)?|(start)?(time|zeit)|datetime|timestamp")
    date = " ".join(filter(None, (day, time)))
    return date if re.search(r"\d\d:\d\d", date) and len(re.findall(r"\d+", date)) >= 4 else None


def with_unit(name: str, unit: str | None) -> str:
    """A heading. A unit in the name outranks a label, which LabVIEW leaves at volts by default."""
    from_name = split_heading(name)[1]
    return name if not unit or (from_name and is_unit(from_name)) else f"{name} [{unit.strip('[]()')}]"


def _key(heading: str) -> tuple[str, str | None]:
    name, unit = split_heading(heading)
    return re.sub(r"[\W_]", "", fold(name)), unit and fold(unit)


def _text(facts: Mapping[str, object], key: str) -> str | None:
    found = (v.strip() for k, v in facts.items() if isinstance(v, str) and re.fullmatch(key, _key(k)[0]))
    return next(filter(None, found), None)
