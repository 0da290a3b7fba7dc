"""Opening a file, a folder of files or an index of files as one recording."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from edge_agent.errors import InputError
from edge_agent.readers.contents import Contents, Layout
from edge_agent.readers.events import Dating, stream_events, stroke_events
from edge_agent.readers.formats import FORMATS, files_in, is_part, may_be_recording
from edge_agent.readers.index import find_index, numbers_in_names, read_index
from edge_agent.readers.part import Options, Part, agreed, check_alike, read_file, settle
from edge_agent.readers.recording import Origin, Recording, named_os_errors
from edge_agent.readers.sidecar import FORMAT_VERSION, Sidecar, read_sidecar
from edge_agent.readers.stroke_files import holds_stroke_files, stroke_parts
from edge_agent.recordings.layout import MARKER, is_life_folder
from edge_agent.types import Block, Gap, Stroke

_NO_SIDECAR = Sidecar(format_version=FORMAT_VERSION)


def is_recording(path: Path) -> bool:
    """Whether this entry of a data folder is a recording, and not a sidecar, a note or the inspections."""
    if not may_be_recording(path):
        return False
    has_samples = any(map(is_part, path.iterdir())) if path.is_dir() else is_part(path)
    return has_samples or find_index(path) is not None


def open_recording(
    path: Path | str,
    *,
    sample_rate_hz: float | None = None,
    layout: str | None = None,
    channels: Sequence[str | int] = (),
    cam: str | int | None = None,
    unit: str | None = None,
) -> Recording:
    """Read what the recording says of itself, and check it against the options. No samples are kept."""
    path = Path(path)
    if sample_rate_hz is not None and not 0 < sample_rate_hz < math.inf:
        raise InputError(f"The sample rate must be a positive number, not {sample_rate_hz}.")
    if layout not in (None, *get_args(Layout)):
        raise InputError(f"The layout must be 'stream' or 'rows', not {layout!r}.")
    options = Options(sample_rate_hz, channels, cam, unit)
    with named_os_errors(path):
        path.stat()
        if is_life_folder(path):
            from edge_agent.readers.recorded import open_life

            return open_life(path, options)
        if (path / MARKER).is_file():
            raise InputError(f"{path} holds the agent's recordings. Name the folder of one life in it.")
        shared = read_sidecar(path)
        if index := find_index(path):
            files, numbers, notes = read_index(index)
            return _of_stroke_files(path, files, numbers, notes, shared or read_sidecar(index), options)
        files = files_in(path) if path.is_dir() else [path]
        if not files:
            raise InputError(f"The folder {path} holds no recording.")
        layout = agreed(path, "layout", _sidecar(files[0], shared).layout, layout, str.__eq__)
        if holds_stroke_files(files, layout, options):
            numbers, notes = numbers_in_names(files)
            return _of_stroke_files(path, files, numbers, notes, shared, options)
        return _of_files(path, files, "rows" if layout == "rows" else "stream", shared, options)


def _of_files(
    path: Path, files: list[Path], layout: Layout, shared: Sidecar | None, options: Options
) -> Recording:
    if shared and shared.strokes is not None and layout == "stream":
        raise InputError(f"{path}: its sidecar lists stroke numbers, which needs the layout 'rows'.")
    first = _settle(files[0], read_file(files[0], layout, options), layout, shared, options)

    def parts() -> Iterator[Part]:
        yield first
        for file in files[1:]:
            yield _settle(
                file, read_file(file, layout, options, first.contents), layout, shared, options, first
            )

    def events(start_time_s: float, dating: Dating | None) -> Iterator[Block | Gap | Stroke]:
        if layout == "stream":
            return stream_events(parts(), start_time_s, dating)
        numbers = shared.strokes if shared else None
        return stroke_events(path, parts(), numbers, 0 if numbers else None, start_time_s, dating)

    return Recording(path, first.signal, layout, _origin(files, first, []), events)


def _of_stroke_files(
    path: Path,
    files: list[Path],
    numbers: list[int],
    notes: list[str],
    shared: Sidecar | None,
    options: Options,
) -> Recording:
    if shared and shared.strokes is not None:
        if len(shared.strokes) != len(files):
            raise InputError(
                f"{path} has {len(files)} files, but its sidecar lists {len(shared.strokes)} strokes."
            )
        numbers, notes, offset = list(shared.strokes), [], 0
    else:  # numbers that start far from 1 may be a press counter's
        offset = numbers[0] - 1 if not 1 <= numbers[0] <= 1 + (numbers[-1] - numbers[0]) / 10 else 0
    listed = [(file, number - offset) for file, number in zip(files, numbers, strict=True)]
    settled = partial(_settle, layout="rows", shared=shared, options=options)
    first, parts = stroke_parts(path, listed, options, settled)
    origin = replace(_origin(files, first, notes), one_file_a_stroke=True, counter_offset=offset)
    return Recording(
        path, first.signal, "rows", origin, lambda *when: stroke_events(path, parts(), None, 0, *when)
    )


def _origin(files: list[Path], first: Part, notes: list[str]) -> Origin:
    contents, chosen = first.contents, first.selection
    uses = {chosen.cam_column: "cam"} | dict.fromkeys(chosen.columns, "force")
    columns = tuple(
        (heading or f"ch{i}", uses.get(i, "not used")) for i, heading in enumerate(contents.headings)
    )
    name, all_notes = FORMATS[first.path.suffix.lower()].name, (*notes, *contents.notes, *chosen.notes)
    return Origin(name, tuple(files), columns, first.rate_source, contents.date, all_notes)


def _settle(
    file: Path,
    contents: Contents,
    layout: Layout,
    shared: Sidecar | None,
    options: Options,
    first: Part | None = None,
) -> Part:
    sidecar = _sidecar(file, shared)
    if sidecar.start_time and not (first and shared):
        contents = replace(contents, date=sidecar.start_time)
    if first is None:
        return settle(file, contents, layout, sidecar, options)
    # The rate is passed on, as a later file's time column may be too short to give it.
    options = replace(options, sample_rate_hz=first.signal.sample_rate_hz)
    return check_alike(settle(file, contents, layout, sidecar, options), first)


def _sidecar(file: Path, shared: Sidecar | None) -> Sidecar:
    sidecar = shared or read_sidecar(file) or _NO_SIDECAR
    if sidecar.strokes is not None and not shared:
        raise InputError(f"{file}: list the stroke numbers of a folder in one sidecar beside the folder.")
    return sidecar
