"""NI's TDMS files, read a chunk at a time through npTDMS."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from natsort import natsorted
from nptdms import TdmsFile

from edge_agent.errors import InputError
from edge_agent.readers.array_contents import read_arrays
from edge_agent.readers.arrays import Array, Values, rechunked
from edge_agent.readers.contents import Contents, Layout
from edge_agent.readers.facts import stated_date, stated_rate_hz, stated_unit, with_unit
from edge_agent.readers.headings import SECONDS, fold
from edge_agent.readers.libraries import library_errors
from edge_agent.readers.tdms_segments import Segments, walk_segments

_PREVIEW = re.compile(r".* - Decimated Data_Level\d+")  # SignalExpress adds these for its own display
_NO_DATE_BEFORE = np.datetime64("1980")  # a relative time is stored as a date in 1904


def read(path: Path, layout: Layout, wanted: Sequence[str | int]) -> Contents:
    return read_arrays(path, partial(_open, path, layout), layout, wanted)


@contextmanager
def _open(path: Path, layout: Layout) -> Iterator[list[Array]]:
    # Given a path, npTDMS would trust the .tdms_index beside it, which may be of an older state.
    with library_errors(path, "TDMS"), path.open("rb") as raw:
        segments = walk_segments(path, raw)
        with TdmsFile.open(raw) as file:
            groups = {
                group.name: [each for each in group.channels() if len(each) and each.dtype.kind in "biufM"]
                for group in file.groups()
                if not _PREVIEW.fullmatch(group.name)
            }
            channels = [channel for group in groups.values() for channel in group]
            if layout == "rows" and sum(map(bool, groups.values())) > 1:
                yield _one_stroke_a_group(path, file, groups)
            else:
                counts = Counter(channel.name for channel in channels)
                yield [_array(file, each, counts[each.name] > 1, segments) for each in channels]


def _array(file: Any, channel: Any, with_group: bool, segments: Segments) -> Array:
    chunks = partial(segments.chunks, file, channel, _properties(file, channel))
    shape, group = (len(channel),), channel.group_name
    if channel.dtype.kind == "M":
        first = channel[0]

        def seconds(rows: int) -> Iterator[Values]:
            return rechunked(((chunk - first) / np.timedelta64(1, "s") for chunk in chunks()), rows)

        return Array("time [s]", shape, seconds, date=_date(first), group=group)
    name = f"{group}/{channel.name}" if with_group else channel.name
    heading, rate_hz, date = _described(file, channel, name)
    return Array(heading, shape, lambda rows: rechunked(chunks(), rows), False, rate_hz, date, group=group)


def _one_stroke_a_group(path: Path, file: Any, groups: dict[str, list[Any]]) -> list[Array]:
    strokes = [
        {channel.name: channel for channel in groups[name] if channel.dtype.kind != "M"}
        for name in natsorted(groups)
        if groups[name]
    ]
    described = [[_described(file, each, name)[:2] for name, each in stroke.items()] for stroke in strokes]
    if any(each != described[0] for each in described):
        raise InputError(
            f"{path}: its groups differ in channels, unit or rate, so they are not one stroke each."
        )

    def slices(name: str, _: int) -> Iterator[list[Values]]:
        return ([stroke[name][:]] for stroke in strokes)

    return [
        Array(heading, (len(strokes),), partial(slices, name), True, rate_hz)
        for name, (heading, rate_hz) in zip(strokes[0], described[0], strict=True)
    ]


def _properties(file: Any, channel: Any) -> dict[str, object]:
    return {**file.properties, **file[channel.group_name].properties, **channel.properties}


def _described(file: Any, channel: Any, name: str) -> tuple[str, float | None, str | None]:
    """Its heading, rate and date."""
    own = channel.properties
    facts = _properties(file, channel)
    step, step_unit = own.get("wf_increment"), fold(own.get("wf_xunit_string") or "s")
    rate_hz = stated_rate_hz(facts)
    if step and step > 0 and step != 1 and step_unit in SECONDS:  # LabVIEW writes 1 where it has no timing
        rate_hz = float(f"{1 / (step * SECONDS[step_unit]):.10g}")
    start = own.get("wf_start_time")
    if isinstance(start, np.datetime64):
        start += np.timedelta64(round(own.get("wf_start_offset", 0) * 1e6), "us")
    return (
        with_unit(name, stated_unit(own) or stated_unit(facts)),
        rate_hz,
        _date(start) or stated_date(facts),
    )


def _date(time: object) -> str | None:
    return f"{time}Z" if isinstance(time, np.datetime64) and time > _NO_DATE_BEFORE else None
