"""The stations of a tool, and the strokes and inspections that each is trained on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from pydantic import ValidationError

from edge_agent.errors import InputError
from edge_agent.force.views import Cleaned
from edge_agent.pipeline import Setup
from edge_agent.pipeline.settings import MAX_STATIONS, StationSettings, ToolSettings
from edge_agent.pipeline.setup import MAIN_STATION, Station
from edge_agent.pipeline.strokes import stroke_flaws
from edge_agent.types import Floats, Ints, Signal, Stroke
from edge_agent.watch.faults import WatchLimits
from edge_agent.watch.monitor import Watch, judge
from trainer.lives import MIN_STROKES, DataSet, Life
from trainer.parallel import HERE, Workers

_STATION = re.compile(r"(?P<name>[^=@]+)(=(?P<channels>[^@]*))?(@(?P<start>[\d.]+)-(?P<stop>[\d.]+))?")


@dataclass(frozen=True)
class StationLife:
    """One life as one station saw it, without flawed and anomalous strokes."""

    name: str
    strokes: tuple[Stroke, ...]
    numbers: Ints
    inspected_at: Floats  # stroke numbers
    inspected_wear: Floats
    from_new: bool = True

    @property
    def counts_from_new(self) -> bool:
        """Whether it can scale a method that knows only what has happened since stroke 1."""
        return self.from_new and len(self.inspected_at) > 0


@dataclass(frozen=True)
class StationData:
    station: Station
    lives: tuple[StationLife, ...]


def cleaned(strokes: Sequence[Stroke]) -> list[Cleaned]:
    return [Cleaned.of(stroke.samples) for stroke in strokes]


def split_stations(data: DataSet, options: Sequence[str] = (), workers: Workers = HERE) -> list[StationData]:
    """`options` are `NAME[=CHANNEL,...][@FROM-TO]`. Without them, the inspections name the stations."""
    setup = Setup(data.signal, ToolSettings(stations=_settings(data, options)))
    tasks = [(life, data.signal, setup.watch_limits) for life in data.lives]
    faults = list(
        workers.map(
            _faulty_channels, tasks, seconds_each=seconds_a_life(data.lives), title="Screening strokes"
        )
    )
    return [
        StationData(
            station,
            tuple(
                _station_life(data, life, station, bad) for life, bad in zip(data.lives, faults, strict=True)
            ),
        )
        for station in setup.stations
    ]


def seconds_a_life(lives: Sequence[Life]) -> float:
    """Roughly what it takes to clean and watch its strokes."""
    return fmean(len(life.strokes) * (1e-4 + 2e-8 * life.strokes[0].samples.size) for life in lives)


def inspections_of(data: DataSet, life: str, station: str) -> tuple[Floats, Floats]:
    """Stroke numbers and wear. A row without a station is of the tool's only station."""
    readings = data.inspections.readings if data.inspections else ()
    rows = sorted(
        (each.stroke, each.wear)
        for each in readings
        if each.run == life and (each.station or station).casefold() == station.casefold()
    )
    strokes, wear = np.array(rows, dtype=float).reshape(-1, 2).T
    return strokes, wear


def check_inspected_stations(data: DataSet, stations: Sequence[str]) -> None:
    for each in data.inspections.readings if data.inspections else ():
        if each.station is None and len(stations) > 1:
            raise InputError(
                "The tool has several stations, so every inspection needs one in a `station` column."
            )
        if each.station and each.station.casefold() not in map(str.casefold, stations):
            raise InputError(
                f"An inspection is of the station {each.station!r}, but there are {', '.join(stations)}."
            )


def _settings(data: DataSet, options: Sequence[str]) -> dict[str, StationSettings]:
    """A station that is named like a channel has that channel. Any other may use all."""
    stations = dict(map(_parse_station, options))
    channels = [name.casefold() for name in data.signal.channels]
    for each in data.inspections.readings if data.inspections and not options else ():
        if (name := each.station) and name.casefold() not in map(str.casefold, stations):
            stations[name] = StationSettings(channels=(name,) if name.casefold() in channels else ())
    if len(stations) > MAX_STATIONS:
        raise InputError(f"There are {len(stations)} stations, and a tool can have {MAX_STATIONS}.")
    check_inspected_stations(data, list(stations) or [MAIN_STATION])
    return stations or {MAIN_STATION: StationSettings()}


def _parse_station(option: str) -> tuple[str, StationSettings]:
    found = _STATION.fullmatch(option)
    try:
        if found is None:
            raise ValueError
        channels = tuple(filter(None, (name.strip() for name in (found["channels"] or "").split(","))))
        window = (float(found["start"]), float(found["stop"])) if found["start"] else (0.0, 1.0)
        return found["name"].strip(), StationSettings(channels=channels, window=window)
    except (ValueError, ValidationError):
        raise InputError(
            f"--station {option!r} is not NAME[=CHANNEL,...][@FROM-TO], as in pierce=ch0@0-0.5."
        ) from None


def _faulty_channels(life: Life, signal: Signal, limits: WatchLimits) -> list[set[int]]:
    """For each stroke, the channels that the agent would not take wear from."""
    watch, everything, faulty = Watch(), set(range(len(signal.channels))), []
    for stroke in life.strokes:
        if stroke_flaws(stroke, signal):
            faulty.append(everything)
        else:
            faulty.append(set(judge(watch, Cleaned.of(stroke.samples).curves, limits, stroke.elapsed).faults))
    return faulty


def _station_life(data: DataSet, life: Life, station: Station, faulty: list[set[int]]) -> StationLife:
    good = [i for i, channels in enumerate(faulty) if channels.isdisjoint(station.channels)]
    if len(good) < MIN_STROKES:
        raise InputError(
            f"Only {len(good)} strokes of {life.name} can be used for station {station.name}. The others are "
            "clipped, incomplete or anomalous; `edge-agent replay` shows which."
        )
    strokes = tuple(life.strokes[i] for i in good)
    inspected = inspections_of(data, life.name, station.name)
    return StationLife(life.name, strokes, life.numbers[good], *inspected, life.from_new)
