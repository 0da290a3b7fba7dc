"""Which columns of a file are the force channels and the cam, and in what unit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.readers.headings import conversion, fold, split_heading
from edge_agent.readers.roles import is_force, is_other_quantity, likeliest_forces
from edge_agent.types import MAX_CHANNELS

_CAM_NAMES = {"cam", "trigger"}
_MOST_UNNAMED_COLUMNS = 64  # more are the samples of a stroke, not the inputs of an instrument


@dataclass(frozen=True, slots=True)
class Selection:
    columns: list[int]
    names: tuple[str, ...]
    cam_column: int | None
    unit: str | None
    factors: list[float]  # from each column's own unit to `unit`
    notes: tuple[str, ...]


def select(
    path: Path,
    headings: Sequence[str],
    channels: Sequence[str | int],
    cam: str | int | None,
    unit: str | None,
) -> Selection:
    if len(headings) > (_MOST_UNNAMED_COLUMNS if not any(headings) or not channels else len(headings)):
        raise InputError(
            f"{path} has {len(headings):,} columns, too many to be channels. If each row is one stroke, "
            "use --layout rows. A continuous recording has one column a channel."
        )
    names = _names(headings)
    columns = [i for wanted in channels for i in _find(path, wanted, names, headings)]
    cams = [i for i, name in enumerate(names) if fold(name) in _CAM_NAMES and i not in columns]
    cam_column = _find(path, cam, names, headings)[0] if cam is not None else next(iter(cams), None)
    free = {i: heading for i, heading in enumerate(headings) if i != cam_column and i not in cams}
    columns = columns or likeliest_forces(free)
    if not columns:
        raise InputError(f"{path} has no force channel.")
    if len({*columns, cam_column}) <= len(columns):
        raise InputError(f"{path}: a column is chosen twice. Each can be one force channel, or the cam.")
    if len(columns) > MAX_CHANNELS:
        raise InputError(
            f"{path} has {len(columns)} channels. Choose up to {MAX_CHANNELS} with --channel, "
            "or use --layout rows if each row is one stroke."
        )
    units = [_unit(path, headings[i], unit) for i in columns]
    if len({delivered for delivered, _ in units}) > 1:
        listed = ", ".join(f"{names[i]}: {u or 'none'}" for i, (u, _) in zip(columns, units, strict=True))
        raise InputError(f"{path} mixes units ({listed}). Choose the force channels with --channel.")
    chosen = tuple(names[i] for i in columns)
    notes = () if channels else tuple(_notes(names, free, columns, units[0][0]))
    return Selection(columns, chosen, cam_column, units[0][0], [factor for _, factor in units], notes)


def _notes(names: list[str], free: dict[int, str], columns: list[int], unit: str | None) -> Iterator[str]:
    taken = ", ".join(names[i] for i in columns)
    if left := ", ".join(names[i] for i in free if i not in columns):
        yield f"The force is {taken}. Not taken as force: {left}. --channel chooses otherwise."
    elif any(is_other_quantity(free[i]) for i in columns):
        yield f"No channel seems to be a force. Taken in its place: {taken}. --channel chooses otherwise."
    elif len(columns) > 1 and unit != "kN" and not all(is_force(free[i]) for i in columns):
        yield f"{taken} are summed as the force. If one of them is no force, choose with --channel."


def _names(headings: Sequence[str]) -> list[str]:
    names = [split_heading(heading)[0] or f"ch{i}" for i, heading in enumerate(headings)]
    folded = [fold(name) for name in names]
    return [name if folded.count(folded[i]) == 1 else f"{name}_{i}" for i, name in enumerate(names)]


def _find(path: Path, wanted: str | int, names: list[str], headings: Sequence[str]) -> list[int]:
    if isinstance(wanted, str):
        for known in (names, headings):
            matches = [i for i, name in enumerate(known) if fold(name) == fold(wanted)]
            if len(matches) == 1:
                return matches
        if matrix := [
            i for i, name in enumerate(names) if re.fullmatch(rf"{re.escape(fold(wanted))}_\d+", fold(name))
        ]:
            return matrix
    if str(wanted).isdecimal() and int(wanted) < len(names):
        return [int(wanted)]
    listed = ", ".join(f"{i} {name}" for i, name in enumerate(names))
    raise InputError(f"{path} has no channel {wanted!r}. It has: {listed}.")


def _unit(path: Path, heading: str, stated: str | None) -> tuple[str | None, float]:
    own = split_heading(heading)[1]
    if own and stated and conversion(own) != conversion(stated):
        raise InputError(
            f"{path}: the unit is given as {stated}, but the column is headed {heading!r}. "
            "If that is wrong, name the channels with their units in a sidecar."
        )
    unit = own or stated
    return conversion(unit) if unit else (None, 1.0)
