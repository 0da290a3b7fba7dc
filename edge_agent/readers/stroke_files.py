"""A life that was saved as one file a stroke."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from edge_agent.errors import InputError
from edge_agent.readers.contents import FEWEST_SAMPLES_A_STROKE, Contents, Piece
from edge_agent.readers.formats import read_contents
from edge_agent.readers.part import Options, Part, read_file
from edge_agent.readers.selection import select
from edge_agent.types import MAX_CHANNELS, Floats

log = logging.getLogger(__name__)

_FEWEST_FILES = 20  # to tell strokes from the consecutive files of a stream by their looks
_FILES_JUDGED = 12
_MOST_SAMPLES = 1 << 20  # 10 s at 100 kHz


def holds_stroke_files(files: list[Path], layout: str | None, options: Options) -> bool:
    if layout == "stream" or len(files) < (2 if layout else _FEWEST_FILES):
        return False
    if layout is None:
        return _look_like_strokes(files, options)
    for file in _spread(files)[:3]:
        with suppress(InputError):
            strokes = list(islice(read_contents(file, "rows", options.channels).pieces(), MAX_CHANNELS + 1))
            many = len(strokes) > (
                MAX_CHANNELS if len(files) >= _FEWEST_FILES else 1
            )  # a few may be channels
            if many and len(strokes[0].samples) >= FEWEST_SAMPLES_A_STROKE:
                return False
        with suppress(InputError):
            contents = read_file(file, "stream", options)
            select(file, contents.headings, options.channels, options.cam, options.unit)
            _whole(file, contents)
            return True
    return False


def _look_like_strokes(files: list[Path], options: Options) -> bool:
    """Whether the files each hold one load at one place, as a trigger cuts them and a clock does not."""
    places: list[float] = []
    judged, contents = _spread(files), None
    for tried, file in enumerate(judged):
        if tried - len(places) > 2:
            return False
        with suppress(InputError):
            contents = read_file(file, "stream", options, contents)
            columns = select(file, contents.headings, options.channels, options.cam, None).columns
            force = np.nan_to_num(_whole(file, contents).samples[:, columns].sum(axis=1), posinf=0, neginf=0)
            load = np.abs(force - np.median(force[: len(force) // 20 + 1])) ** 2
            if load.any() and not _repeats(force):
                places.append(np.average(np.linspace(0, 1, len(load)), weights=load))
    return bool(np.sum(np.abs(np.array(places) - np.median(places or 0)) < 0.08) >= len(judged) - 2)


def _repeats(force: Floats) -> bool:
    """Whether a later part resembles an earlier one, as the second of two strokes does."""
    spectrum = np.fft.rfft(force - force.mean(), 2 * len(force))
    likeness = np.fft.irfft(np.abs(spectrum) ** 2)[: len(force)]
    return bool(likeness[np.argmax(likeness < 0) :].max() > 0.35 * likeness[0])


def _spread(files: Sequence[Path]) -> list[Path]:
    return [files[i] for i in np.unique(np.linspace(0, len(files) - 1, _FILES_JUDGED).astype(int))]


def _whole(file: Path, contents: Contents) -> Piece:
    pieces, samples = [], 0
    for piece in contents.pieces():
        pieces.append(piece)
        if (samples := samples + len(piece.samples)) > _MOST_SAMPLES:
            raise InputError(f"{file} has over {_MOST_SAMPLES:,} samples, too many for one stroke.")
    if samples < FEWEST_SAMPLES_A_STROKE:
        raise InputError(f"{file} has {samples} samples, too few for a stroke.")
    if contents.clock and (times := [piece.times for piece in pieces if piece.times is not None]):
        steps = np.diff(np.concatenate(times))
        if ((steps > contents.clock.longest_step) | (steps < 0)).any():
            raise InputError(f"{file} has a jump in its time, so it is not one stroke.")
    return Piece(np.concatenate([piece.samples for piece in pieces]), date=contents.date)


def stroke_parts(
    path: Path, listed: list[tuple[Path, int]], options: Options, settle: Callable[..., Part]
) -> tuple[Part, Callable[[], Iterator[Part]]]:
    """The first part and all parts, each with one piece. A damaged file is skipped by name."""
    lengths, faults, first = [], [], None
    for file in _spread([file for file, _ in listed]):
        try:
            contents = read_file(file, "stream", options, first.contents if first else None)
            lengths.append(len(_whole(file, contents).samples))
        except InputError as error:
            faults.append(error)
            continue
        first = first or settle(file, contents)
    if first is None or len(faults) > len(lengths):
        raise faults[0]
    usual = int(np.median(lengths))
    fixed = lengths.count(usual) >= max(3, len(lengths) - 2)
    # Where lengths vary with the press's speed, only a stump shows as truncated.
    fewest = usual - usual // 50 if fixed else usual // 3

    def parts() -> Iterator[Part]:
        skipped = 0
        for file, number in listed:
            try:
                contents = read_file(file, "stream", options, first.contents)
                piece = replace(_whole(file, contents), stroke=number)
                if len(piece.samples) < fewest:
                    raise InputError(f"{file} is truncated: it has {len(piece.samples)} of {usual} samples.")
            except InputError as error:
                if (skipped := skipped + 1) > max(3, len(listed) // 10):
                    raise InputError(f"Over a tenth of the files of {path} are unusable. {error}") from error
                log.warning("Skipped: %s", error)
                continue
            yield settle(file, replace(contents, pieces=partial(iter, [piece])), first=first)

    return first, parts
