"""From a folder of shifts, a toolroom log and dated inspections to the lives of one tool."""

import logging
from array import array
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge_agent.errors import InputError
from edge_agent.readers.headings import fold
from edge_agent.types import Floats, Ints, Stroke
from trainer.inspections import DatedInspection, Inspections, read_dated_inspections
from trainer.lives import MIN_STROKES, MOST_BYTES, MOST_STROKES, DataSet, Life, common_signal, thin
from trainer.reading import Reading
from trainer.toolroom.log import Log
from trainer.toolroom.mounts import at_a_stop, mounts_of, unrecorded
from trainer.toolroom.shifts import Press, find_presses
from trainer.toolroom.stretches import Stretch, divide, place

logger = logging.getLogger(__name__)


def cut_lives(log: Log, inspected: Path | None, reading: Reading) -> DataSet:
    scale, readings = read_dated_inspections(inspected) if inspected else (None, [])
    tool = _chosen_tool(log, readings, reading.tool)
    presses = find_presses(log, tool, reading)
    if not presses:
        raise InputError(f"{log.path.parent} holds no recording of a press in which {tool} was mounted.")
    signal = common_signal([recording for press in presses for _, recording in press.shifts])
    # Where the lives end shows only once all stops are known, so each press is thinned as a whole first.
    lives_in_all = 1 + sum(entry.event == "regrind" for entry in log.entries)
    read = {p.name: _read(log, p, MOST_STROKES * lives_in_all, MOST_BYTES // len(presses)) for p in presses}
    mounts = mounts_of(log, tool, {name: times_s for name, (times_s, _, _) in read.items()})
    own_s: list[Floats] = [np.empty(0)]
    own_elapsed, kept = [np.empty(0, int)], []
    for mount in (mount for mount in mounts if mount.press in read):
        times_s, elapsed, strokes = read[mount.press]
        during = slice(*np.searchsorted(times_s, [mount.from_s, mount.to_s]))
        own_s.append(times_s[during])
        own_elapsed.append(elapsed[during])
        kept += [stroke for stroke in strokes if mount.from_s <= stroke.time_s < mount.to_s]
    times_s = np.concatenate(own_s)
    regrinds = [entry for entry in log.entries if (entry.event, entry.tool) == ("regrind", tool)]
    regrinds_s = [at_a_stop(log, entry, times_s) for entry in regrinds]
    lost_s = unrecorded(log, tool, mounts, {press.name: press.observed_s for press in presses})
    stretches = divide(tool, times_s, np.concatenate(own_elapsed), regrinds_s, lost_s)
    lives = tuple(life for stretch in stretches if (life := _life(log, stretch, kept)))
    if not lives:
        raise InputError(
            f"Fewer than {MIN_STROKES} strokes were recorded while {log.path} has {tool} mounted. "
            "Check the dates and the time zone."
        )
    moved_s = {entry.time_s: at_s for entry, at_s in zip(regrinds, regrinds_s, strict=True) if entry.has_time}
    own = [each for each in readings if fold(each.tool) == fold(tool)]
    placed = [
        p
        for p in place(own, stretches, regrinds_s, moved_s, log.calendar)
        if p.run in {life.name for life in lives}
    ]
    if own and not placed:
        raise InputError(
            f"No inspection in {inspected} falls into a recorded life of {tool}. Check the dates."
        )
    return DataSet(signal, lives, Inspections(*scale, tuple(placed)) if scale and placed else None)


def _chosen_tool(log: Log, readings: list[DatedInspection], named: str | None) -> str:
    tools = {fold(entry.tool): entry.tool for entry in log.entries}
    listed = ", ".join(tools.values())
    if stray := next((each for each in readings if fold(each.tool) not in tools), None):
        raise InputError(f"{stray.where}: the tool {stray.tool!r} is not in the log, which has {listed}.")
    if named is not None and fold(named) not in tools:
        raise InputError(f"{log.path} has no tool {named!r}, only {listed}.")
    candidates = {fold(named)} if named is not None else {fold(each.tool) for each in readings} or set(tools)
    if len(candidates) > 1:
        raise InputError(f"{log.path} has the tools {listed}. A model is of one: name it with --tool.")
    return tools[candidates.pop()]


def _read(
    log: Log, press: Press, most_strokes: int, most_bytes: int
) -> tuple[Floats, Ints, tuple[Stroke, ...]]:
    """The time and `elapsed` of every stroke, and some of the strokes."""
    times_s, elapsed = array("d"), array("q")

    def noted() -> Iterator[Stroke]:
        for stroke in press.strokes(log):
            # Starts that are known to the minute may overlap, and each stroke needs a time of its own.
            times_s.append(max(stroke.time_s, times_s[-1] + 1e-3) if times_s else stroke.time_s)
            elapsed.append(stroke.elapsed)
            yield replace(stroke, time_s=times_s[-1])

    strokes = thin(noted(), most_strokes, most_bytes)
    return np.array(times_s), np.array(elapsed), strokes


def _life(log: Log, stretch: Stretch, kept: list[Stroke]) -> Life | None:
    if not len(stretch.times_s):
        return None
    first_s, last_s = stretch.times_s[[0, -1]]
    strokes = [stroke for stroke in kept if first_s <= stroke.time_s <= last_s]
    enough = len(strokes) >= MIN_STROKES
    logger.warning(
        "%s: %s strokes from %s to %s%s.",
        *(stretch.name, f"{stretch.numbers[-1]:,}", log.calendar.text(first_s), log.calendar.text(last_s)),
        ", too few to use" if not enough else "" if stretch.from_new else ", at an unknown age",
    )
    if not enough:
        return None
    numbers = stretch.numbers[np.searchsorted(stretch.times_s, [stroke.time_s for stroke in strokes])]
    steps = np.diff(numbers, prepend=0).tolist()
    counted = (replace(stroke, elapsed=step) for stroke, step in zip(strokes, steps, strict=True))
    return Life(stretch.name, thin(counted, MOST_STROKES, MOST_BYTES), stretch.from_new)
