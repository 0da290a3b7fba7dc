"""What a column's heading says that it is: a time, a counter, a force or some other quantity."""

import re

from edge_agent.readers.headings import SECONDS, conversion, fold, split_heading

TIME = re.compile(r"t|x_value|zeit|(elapsed|relative)?[ _]?time([ _]?stamp)?|date[ _]?(time)?|seconds")
STROKE = re.compile(r"(stroke|hub|cycle)([ _]?(no|nr|number|id)\.?)?")
ROW_NUMBER = re.compile(
    r"(index|idx|row|sample|no|nr|id)([ _]?(no|nr|number|index))?\.?|unnamed: 0|__index_level_\d+__"
)
COMMENT = re.compile(r"(comment|note|remark|event)s?|kommentar|bemerkung")

# These are matched against each word of a name.
_FORCE = re.compile(r"f[xyz]?|.*(forces?|kraft)|force.*|load(cell)?|tonnage|fuerza|forza")
_OTHER_QUANTITY = re.compile(
    r"ae|acoustic|.*schall|sound|mic(rophone)?|audio|tach.*|taco|rpm|spm|.*speed|velocity|drehzahl|pos"
    r"|.*position|disp(lacement)?|distance|travel|lvdt|.*weg|.*angle|.*winkel|encoder|temp|temperatur.*"
    r"|acc|accel.*|a[xyz]|beschleunigung|vib(ration)?|current|power|torque|m[xyz]|thickness|dicke|wear|labels?"
)
_PART_OF_THE_PRESS = re.compile(
    r"punch|die|stripper|.*holder|counter(punch)?|ring|station|ram|slide|left|right|front|rear|stempel"
)
_VAGUE_UNITS = {"V", "mV/V", "pC", "t", "ton", "tons", "counts"}  # a force may well be in these


def is_named(kind: re.Pattern[str], heading: str) -> bool:
    return bool(kind.fullmatch(fold(split_heading(heading)[0])))


def is_time(heading: str) -> bool:
    return is_named(TIME, heading) or fold(split_heading(heading)[1] or "") in SECONDS


def is_counter(heading: str) -> bool:
    """`Stroke [mm]` is the ram's position."""
    return not split_heading(heading)[1] and (is_named(ROW_NUMBER, heading) or is_named(STROKE, heading))


def is_force(heading: str) -> bool:
    """A unit alone does not make AE a force, as some files give one unit for all their channels."""
    unit = _unit(heading)
    if _has_word(_FORCE, heading):
        return unit in (None, "kN", *_VAGUE_UNITS)
    return unit == "kN" and not _has_word(_OTHER_QUANTITY, heading)


def is_other_quantity(heading: str) -> bool:
    unit = _unit(heading)
    foreign = unit not in (None, "kN", *_VAGUE_UNITS)
    return not is_force(heading) and (foreign or _has_word(_OTHER_QUANTITY, heading))


def likeliest_forces(headings: dict[int, str]) -> list[int]:
    """The columns to take when the user names none. A name that says nothing counts only among its like."""
    possible = [i for i, heading in headings.items() if not is_other_quantity(heading)]
    if any(is_force(headings[i]) for i in possible):
        return [i for i in possible if is_force(headings[i]) or _has_word(_PART_OF_THE_PRESS, headings[i])]
    return possible or [i for i, heading in headings.items() if _has_word(_FORCE, heading)] or list(headings)


def _unit(heading: str) -> str | None:
    unit = split_heading(heading)[1]
    return conversion(unit)[0] if unit else None


def _has_word(kind: re.Pattern[str], heading: str) -> bool:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z])", " ", split_heading(heading)[0])
    return any(kind.fullmatch(word) for word in re.findall(r"[^\W\d_]+", fold(name)))
