"""Recorded tool lives, each put together from every press that it ran on."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from edge_agent.recordings.contents import About, Caption, Event, StationLife
from edge_agent.recordings.layout import KINDS, is_life_folder, life_name
from edge_agent.recordings.survey import Anything, Entry, Survey, counted_on

T = TypeVar("T")
_LATE_SHARE = 0.02  # of a life may pass before its first recorded stroke
_READ_KINDS = tuple(kind for kind in KINDS if kind not in ("coils", "log"))


@dataclass(frozen=True)
class RecordedLife:
    name: str
    tool: str
    presses: tuple[str, ...]
    began: str  # the time of its first record
    runs: list[Entry[About]]  # these three in the order of the strokes
    frames: list[Entry[Caption]]
    events: list[Entry[Event]]
    stations: dict[str, StationLife]

    @property
    def span(self) -> tuple[int, int]:
        """The first and last recorded stroke, or zeros."""
        first, last = (self.runs[0], self.runs[-1]) if self.runs else (None, None)
        return (first.first + first.shift, last.last + last.shift) if first and last else (0, 0)

    @property
    def is_counted(self) -> bool:
        """Not so at a press with only a camera, where nothing tells the strokes."""
        return (
            bool(self.runs) or any(each.last for each in (*self.frames, *self.events)) or not self.has_photos
        )

    @property
    def has_photos(self) -> bool:
        return bool(self.frames) or any(each.record.photo for each in self.events)

    @property
    def from_new(self) -> bool:
        """Every station was freshly ground at stroke 1, and the recording begins there."""
        told = [
            each.record.detail["from_new"] for each in self._own_events if "from_new" in each.record.detail
        ]
        is_new = bool(told[0]) if told else bool(self.runs and self.runs[0].record.wear_known)
        return is_new and self.span[0] <= 1 + (_LATE_SHARE * self.span[1] if told else 0)

    @property
    def _own_events(self) -> list[Entry[Event]]:
        return [each for each in self.events if life_name(each.record.life) == self.name]

    def of_kind(self, kind: str) -> list[Entry[Event]]:
        return [each for each in self.events if each.record.kind == kind]


def read_lives(path: Path, *, with_frames: bool = True) -> list[RecordedLife]:
    """Oldest first. The strokes after a regrind that was undone are part of the life before it."""
    survey, kinds = Survey(path), [kind for kind in _READ_KINDS if with_frames or kind != "frame"]
    undone = {
        life_name(str(event.detail["undone"])): event
        for name in survey.lives
        for entry in survey.entries(name, ["life"])
        if isinstance(event := entry.record, Event) and event.kind == "regrind_undone"
    }
    wanted = [path.resolve().name] if is_life_folder(path) else survey.lives
    names = dict.fromkeys(life_name(undone[name].life) if name in undone else name for name in wanted)
    lives = [life for name in names if (life := _life(survey, name, kinds, undone))]
    return sorted(lives, key=lambda life: life.began)


def _life(survey: Survey, name: str, kinds: Collection[str], undone: dict[str, Event]) -> RecordedLife | None:
    def own_entries(folder: str) -> list[Anything]:
        entries = survey.entries(folder, kinds)
        return counted_on([each for each in entries if life_name(each.record.life) == folder])

    entries = own_entries(name)
    stations = _stations(entries)
    shifts = {each.record.id: each.shift for each in _only(entries, Event)}
    for folder, undoing in undone.items():
        if life_name(undoing.life) == name:
            offset = int(undoing.detail["after_stroke"] or 0) + shifts.get(undoing.id, 0)
            entries += [
                replace(each, shift=each.shift + offset)
                for each in own_entries(folder)
                # The agent forgets what was measured on a station whose regrind is undone.
                if not (
                    isinstance(each.record, Event)
                    and each.record.detail.get("station_life") == each.record.life
                )
            ]
    if not entries:
        return None
    entries.sort(key=lambda each: each.first + each.shift)
    return RecordedLife(
        name,
        entries[0].record.tool,
        tuple(dict.fromkeys(each.record.press for each in entries)),
        min(each.record.time for each in entries),
        *(_only(entries, About), _only(entries, Caption), _only(entries, Event)),
        stations,
    )


def _only(entries: list[Entry[Any]], kind: type[T]) -> list[Entry[T]]:
    return [each for each in entries if isinstance(each.record, kind)]


def _stations(entries: list[Anything]) -> dict[str, StationLife]:
    stations = {
        str(event.detail["station"]): StationLife(
            life=str(event.detail["station_life"]),
            offset=int(event.detail["station_stroke"] or 0) - event.stroke,
        )
        for event in (each.record for each in _only(entries, Event))
        if event.kind == "inspection"
    }
    for each in _only(entries, About):
        stations |= each.record.stations
    return stations
