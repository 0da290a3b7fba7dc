"""A tool's strokes, divided at regrinds and wherever the count is lost, and each part's inspections."""

import logging
import math
from dataclasses import dataclass

import numpy as np

from edge_agent.errors import InputError
from edge_agent.types import Floats, Ints
from trainer.inspections import DatedInspection, Inspection
from trainer.toolroom.calendar import DAY_S, Calendar

logger = logging.getLogger(__name__)

_UNDATED_SHARE = 0.1  # of a life: with more strokes on its day, an inspection needs a time


@dataclass(frozen=True, slots=True)
class Stretch:
    """A life, or as much of one as was counted without a break."""

    name: str
    from_s: float
    to_s: float
    from_new: bool
    times_s: Floats  # of its strokes
    numbers: Ints


def divide(
    tool: str,
    times_s: Floats,
    elapsed: Ints,
    regrinds_s: list[float],
    unrecorded_s: list[tuple[float, float]],
) -> list[Stretch]:
    """Also those without a stroke. Lives are numbered by the regrinds before them."""
    breaks = sorted([*((s, s, True) for s in regrinds_s), *((*span, False) for span in unrecorded_s)])
    stretches, from_s, from_new, life, part, lost_until_s = [], -math.inf, False, 0, 1, -math.inf
    for start_s, end_s, is_regrind in [*breaks, (math.inf, math.inf, False)]:
        own = slice(*np.searchsorted(times_s, [from_s, max(from_s, start_s)]))
        steps = elapsed[own].copy()
        steps[:1] = 1
        name = f"{tool} life {life}" + (f" part {part}" if part > 1 else "")
        stretches.append(Stretch(name, from_s, start_s, from_new, times_s[own], np.cumsum(steps)))
        life, part = (life + 1, 1) if is_regrind else (life, part + bool(len(steps)))
        from_s = lost_until_s = max(lost_until_s, end_s)
        from_new = is_regrind and lost_until_s <= start_s + DAY_S
    return stretches


def place(
    readings: list[DatedInspection],
    stretches: list[Stretch],
    regrinds_s: list[float],
    moved_s: dict[float, float],
    calendar: Calendar,
) -> list[Inspection]:
    """An inspection with the logged time of a regrind moves with it, by `moved_s`."""
    placed = []
    for reading in readings:
        time_s = calendar.seconds(reading.moment, reading.where)
        time_s = moved_s.get(time_s, time_s) if reading.moment.has_time else time_s
        until_s = time_s + (0 if reading.moment.has_time else DAY_S)
        is_worn = reading.wear >= max(each.wear for each in readings if each.station == reading.station) / 2
        if same := [regrind_s for regrind_s in regrinds_s if time_s <= regrind_s <= until_s]:
            # Only the value tells whether it was taken before or after the grinding.
            found = [each for each in stretches if (each.to_s if is_worn else each.from_s) == same[0]]
            time_s = until_s = same[0]
        else:
            found = [each for each in stretches if each.from_s <= until_s and time_s <= each.to_s]
        stretch = next((each for each in found if len(each.times_s)), None)
        if stretch is None or (not stretch.from_new and until_s < stretch.times_s[0] - DAY_S):
            logger.warning("%s: the tool's stroke count then is not known, so it is left out.", reading.where)
            continue
        made = [
            int(stretch.numbers[n - 1]) if n else 0
            for n in np.searchsorted(stretch.times_s, [time_s, until_s])
        ]
        if made[1] - made[0] > _UNDATED_SHARE * stretch.numbers[-1]:
            raise InputError(
                f"{reading.where}: the tool made {made[1] - made[0]:,} strokes on that day, "
                "so the inspection needs a time of day."
            )
        if stretch.from_new and is_worn and not made[1]:
            raise InputError(
                f"{reading.where}: a wear of {reading.wear:g} is dated after the regrind of "
                f"{calendar.text(stretch.from_s)}, and before the next stroke. If it was measured before the "
                "grinding, give it the regrind's time."
            )
        placed.append(Inspection(stretch.name, reading.station, max(1, sum(made) // 2), reading.wear))
    return placed
