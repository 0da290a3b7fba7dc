"""When a tool was in which press, and when it may have run without being recorded."""

import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from edge_agent.errors import InputError
from edge_agent.types import Floats
from trainer.toolroom.calendar import DAY_S
from trainer.toolroom.log import Entry, Log

logger = logging.getLogger(__name__)

_LOGGED_WITHIN_S = 1800  # people write the time down afterwards, and round it
_SHORTEST_CHANGE_S, _USUAL_CHANGE_S = 60, 900
_NIGHT_S = 16 * 3600  # a die may wait so long for its first shift
_LONG_WEEKEND_S = 4.5 * DAY_S
_SHORTEST_PAUSE_NOTED_S = 3600


@dataclass(frozen=True, slots=True)
class Mount:
    press: str
    from_s: float
    to_s: float


def mounts_of(log: Log, tool: str, stroke_times_s: Mapping[str, Floats]) -> list[Mount]:
    """A tool stays until it is unmounted, mounted again, or displaced by another."""
    mounts, current = [], None
    for entry in log.entries:
        if entry.event not in ("mount", "unmount"):
            continue
        displaces = entry.event == "mount" and current is not None and entry.press == current.press
        if current and (entry.tool == tool or displaces):
            times_s = stroke_times_s.get(current.press, np.empty(0))
            mounts.append(Mount(current.press, current.from_s, at_a_stop(log, entry, times_s)))
            current = None
        if entry.event == "mount" and entry.tool == tool:
            times_s = stroke_times_s.get(entry.press, np.empty(0))
            current = Mount(entry.press, at_a_stop(log, entry, times_s), math.inf)
    return [*mounts, current] if current else mounts


def at_a_stop(log: Log, entry: Entry, stroke_times_s: Floats) -> float:
    """The entry's time, moved to the nearest stop if the press was running then."""
    time_s = entry.time_s
    if not entry.has_time:
        if np.diff(np.searchsorted(stroke_times_s, [time_s, time_s + DAY_S]))[0]:
            raise InputError(f"{entry.where}: strokes were made on that day, so it needs a time of day.")
        return time_s + DAY_S / 2
    after = int(np.searchsorted(stroke_times_s, time_s))
    if time_s % 60 or not 0 < after < len(stroke_times_s):  # a time with seconds was not rounded
        return time_s
    pauses_s = np.diff(stroke_times_s)
    if pauses_s[after - 1] > min(
        _SHORTEST_CHANGE_S, 5 * np.median(pauses_s[max(0, after - 50) : after + 50])
    ):
        return time_s
    stops = np.flatnonzero(pauses_s >= _SHORTEST_CHANGE_S)
    mounts = (each for each in log.entries if (each.event, each.press) == ("mount", entry.press))
    taken = np.searchsorted(stroke_times_s, [each.time_s for each in mounts if each.tool != entry.tool]) - 1
    stops = np.setdiff1d(stops, taken) if entry.event == "mount" else stops  # one stop, one new die
    within_s = np.clip(time_s, stroke_times_s[stops] + 1, stroke_times_s[stops + 1] - 1)
    distances_s = np.abs(within_s - time_s)
    near = distances_s <= _LOGGED_WITHIN_S
    if not near.any():
        logger.warning(
            "%s: the press ran without a stop around that time. Check the log's time zone.", entry.where
        )
        return time_s
    # A die change is near its entry, and takes longer than a jam.
    likelihoods = np.minimum(pauses_s[stops], _USUAL_CHANGE_S) / (distances_s + 10)
    moved_s = float(within_s[np.argmax(likelihoods * near)])
    logger.warning(
        "%s: the press was running then, so the stop at %s is taken.", entry.where, log.calendar.text(moved_s)
    )
    return moved_s


def unrecorded(
    log: Log, tool: str, mounts: list[Mount], observed_s: Mapping[str, list[list[float]]]
) -> list[tuple[float, float]]:
    """From and to, wherever the tool has or may well have made strokes that nobody counted."""
    logged_s = [entry.time_s for entry in log.entries if (entry.event, entry.tool) == ("unrecorded", tool)]
    found, pauses_s = [(time_s, time_s) for time_s in logged_s], []
    for mount in mounts:
        spans = observed_s.get(mount.press, [])
        seen = [span for span in spans if span[1] > mount.from_s and span[0] < mount.to_s]
        if not seen:  # a die is mounted in order to run
            found.append((mount.from_s, mount.to_s))
            continue
        edges = [mount.from_s, *(edge for span in seen for edge in span), mount.to_s]
        for from_s, to_s in zip(edges[::2], edges[1::2], strict=True):
            if any(from_s <= time_s <= to_s for time_s in logged_s):
                found.append((from_s, to_s))
            elif to_s - from_s > (_NIGHT_S if to_s == spans[0][0] else _LONG_WEEKEND_S):
                found.append((from_s + DAY_S * (from_s > mount.from_s), to_s))
            elif to_s - from_s > _SHORTEST_PAUSE_NOTED_S:
                pauses_s.append(to_s - from_s)
    if pauses_s:
        logger.warning(
            "%s was mounted without a recording %d times, %.0f hours in all. The press is taken to have "
            "stood still. If it ran, add a row with the event 'unrecorded' to the log.",
            *(tool, len(pauses_s), sum(pauses_s) / 3600),
        )
    return sorted(found)
