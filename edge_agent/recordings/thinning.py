"""Which files go when there is no room. Files are only ever deleted, so thinning writes nothing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from edge_agent.recordings.layout import KINDS, Piece

_BATCH_SHARE = 1 / 32  # of a series goes at once, which spares sorting it for each file
_LARGE_SHARE = 1 / 32  # of the quota: a life's frames above this are thinned however few they are
_RUNS_A_MARK = 3

Key: TypeAlias = tuple[str, str]  # the life's folder and the kind


@dataclass
class Series:
    """One life's files of one kind."""

    sizes: dict[Piece, int] = field(default_factory=dict)
    size_bytes: int = 0
    spacing: int = 0  # a file that follows the latest more closely would be the next to go
    latest: int = 0  # where the latest begins


def fattest(
    series: Mapping[Key, Series], measure: Callable[[Series], int], quota_bytes: int | None
) -> Key | None:
    """The series furthest above its share. With a quota, none that is down to its fewest files."""

    def can_spare(kind: str, own: Series) -> bool:
        if quota_bytes is None:
            return bool(own.sizes)
        is_large = kind == "frame" and own.size_bytes > _LARGE_SHARE * quota_bytes
        return len(own.sizes) > (2 if is_large else KINDS[kind].fewest)

    return max(
        (key for key, own in series.items() if can_spare(key[1], own)),
        key=lambda key: measure(series[key]) / KINDS[key[1]].weight,
        default=None,
    )


def most_crowded(series: Series) -> tuple[list[Piece], int]:
    """The files that leave the smallest holes, and the smallest hole. The first and the last go last."""
    pieces = sorted(series.sizes)
    units = _units(pieces)
    if len(units) <= 2:
        return [pieces[len(pieces) // 2]], 0
    holes = sorted((abs(units[i + 1][0].first - units[i - 1][0].first), i) for i in range(1, len(units) - 1))
    chosen: set[int] = set()
    for hole, i in holes:
        if len(chosen) > _BATCH_SHARE * len(units) or hole > 1.5 * holes[0][0]:
            break
        if chosen.isdisjoint((i - 1, i + 1)):
            chosen.add(i)
    return [piece for i in chosen for piece in units[i]], holes[0][0]


def _units(pieces: list[Piece]) -> list[list[Piece]]:
    """The runs around one alarm or inspection go together, or the one in their middle would go first."""
    units: list[list[Piece]] = []
    for piece in pieces:
        is_marked = piece.kind in ("alarm", "inspection")
        if is_marked and units and len(units[-1]) < _RUNS_A_MARK and piece.first == units[-1][-1].last + 1:
            units[-1].append(piece)
        else:
            units.append([piece])
    return units


def least_missed(series: Mapping[Key, Series], oldest_first: list[str]) -> str:
    """The oldest life, but one of the older half that was never inspected before any that was."""
    older = oldest_first[: (len(oldest_first) + 1) // 2]
    return min(older, key=lambda life: (life, "inspection") in series)
