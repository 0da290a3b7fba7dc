"""All pictures together: what one picture cannot show, such as which grey is the worn one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean, median

from edge_agent.errors import InputError
from trainer.region import Region
from trainer.worn_area.measure import Shade, Surface, examine, worn_mask
from trainer.worn_area.pictures import Picture
from trainer.worn_area.region import choose_region, load_grey

NOT_SEPARATE = "worn and intact surface do not separate by grey level"
_CLEAR_CHANGE_PCT = 2.0
_ALL_OVER_PCT = 98.0  # the rest could as well be dirt on an unworn edge
_MOST_ON_A_NEW_TOOL_PCT = 10.0


@dataclass(frozen=True, slots=True)
class Reading:
    picture: Picture
    region: Region | None = None  # None if the picture could not be read
    surface: Surface | None = None
    worn_pct: float | None = None
    why_not: str = ""


def look_at(picture: Picture, region: Region | None) -> Reading:
    """One unreadable picture does not stop the others."""
    try:
        grey = load_grey(picture.path)
        region = choose_region(picture.path, grey, picture.region or region)
    except InputError as error:
        return Reading(picture, why_not=str(error).removesuffix("."))
    return Reading(picture, region, examine(region.of(grey)))


def worn_shade(readings: Sequence[Reading]) -> Shade | None:
    """The grey level whose area grows from one inspection to the next. None if no picture has two levels."""
    changes = []
    for series in _by_edge(readings):
        shares = [100 * r.surface.bright.mean() for r in series if r.surface and r.surface.bright is not None]
        shares = [share for share in shares if max(share, 100 - share) < _ALL_OVER_PCT]
        changes += [b - a for a, b in pairwise(shares) if abs(b - a) >= _CLEAR_CHANGE_PCT]
    growing = sum(change > 0 for change in changes)
    if changes and not 0.2 < growing / len(changes) < 0.8:
        return "brighter" if 2 * growing > len(changes) else "darker"
    if _is_optical(readings) or not _contrasts(readings):
        return None
    raise InputError(
        "These pictures do not show which of their two grey levels grows with wear. "
        "Look at one, and give --worn brighter or --worn darker."
    )


def judge(readings: Sequence[Reading], worn: Shade | None) -> list[Reading]:
    """The readings in their order, each with its worn share or the reason why it has none."""
    optical, contrast = _is_optical(readings), median(_contrasts(readings) or [0.0])
    judged: dict[Picture, Reading] = {}
    for series in _by_edge(readings):
        for reading in _in_order([_alone(reading, worn, contrast, optical) for reading in series]):
            judged[reading.picture] = reading
    return [judged[reading.picture] for reading in readings]


def _alone(reading: Reading, worn: Shade | None, contrast: float, optical: bool) -> Reading:
    surface = reading.surface
    if surface is None:
        return reading
    if surface.has_third_level:
        return replace(reading, why_not="it has three grey levels: leave out the background with --roi")
    if surface.bright is None and not _is_plain(surface, contrast):
        return replace(reading, why_not=NOT_SEPARATE)
    if optical:
        return replace(reading, why_not=f"in most of these pictures, {NOT_SEPARATE}")
    if surface.bright is None or worn is None:
        return replace(reading, worn_pct=0.0)
    return replace(reading, worn_pct=100 * float(worn_mask(surface.bright, worn).mean()))


def _in_order(series: list[Reading]) -> Iterator[Reading]:
    """One edge's readings, checked against each other: wear starts at nothing and does not heal."""
    most_pct = 0.0
    for index, reading in enumerate(series):
        pct, why_not, is_new = reading.worn_pct, reading.why_not, reading.picture.stroke == 1
        if pct is not None and pct >= _ALL_OVER_PCT:
            if is_new or any(0 < (later.worn_pct or 0) < _ALL_OVER_PCT for later in series[index + 1 :]):
                pct = 0.0
            elif most_pct <= _CLEAR_CHANGE_PCT:
                pct, why_not = None, "it is either worn all over, or unworn with some dirt"
        if pct is not None and is_new and pct > _MOST_ON_A_NEW_TOOL_PCT:
            pct, why_not = None, "a new tool would be worn: check --worn, and leave out the background"
        elif pct is not None and pct < most_pct / 2 - _CLEAR_CHANGE_PCT:
            pct, why_not = None, "it shows far less wear than before: it may be worn all over, or reground"
        most_pct = max(most_pct, pct or 0.0)
        yield replace(reading, worn_pct=pct, why_not=why_not)


def inspection_means(readings: Sequence[Reading]) -> dict[tuple[str, str, int], float | None]:
    """By run, station and stroke. Edges wear unequally, so a mean that lacks one of them is None."""
    edges: dict[tuple[str, str], set[str]] = defaultdict(set)
    shares: dict[tuple[str, str, int], list[float]] = defaultdict(list)
    for reading in readings:
        picture = reading.picture
        edges[picture.run, picture.station].add(picture.edge.casefold())
        shares[picture.run, picture.station, picture.stroke] += (
            [] if reading.worn_pct is None else [reading.worn_pct]
        )
    return {key: fmean(pcts) if len(pcts) == len(edges[key[:2]]) else None for key, pcts in shares.items()}


def _by_edge(readings: Sequence[Reading]) -> Iterable[list[Reading]]:
    series: dict[tuple[str, str, str], list[Reading]] = defaultdict(list)
    for reading in sorted(readings, key=lambda reading: reading.picture.stroke):
        series[reading.picture.run, reading.picture.station, reading.picture.edge.casefold()].append(reading)
    return series.values()


def _contrasts(readings: Sequence[Reading]) -> list[float]:
    return [r.surface.contrast for r in readings if r.surface and r.surface.bright is not None]


def _is_plain(surface: Surface, worn_contrast: float) -> bool:
    """Grinding marks are harmless where other pictures show that wear stands out far more."""
    return surface.plain or surface.mottle < worn_contrast / 3


def _is_optical(readings: Sequence[Reading]) -> bool:
    """Where most pictures fail, the few that pass do so by chance: a scratch, a shadow."""
    surfaces = [reading.surface for reading in readings if reading.surface]
    contrast = median(_contrasts(readings) or [0.0])
    failed = sum(surface.bright is None and not _is_plain(surface, contrast) for surface in surfaces)
    return 2 * failed > len(surfaces)
