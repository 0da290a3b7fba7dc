"""What stays fixed while a tool runs: its signal, settings and model, checked against each other."""

import re
from dataclasses import dataclass, replace

from edge_agent.errors import InputError
from edge_agent.pipeline.settings import StationSettings, ToolSettings
from edge_agent.types import Signal
from edge_agent.vision.model import VisionModel
from edge_agent.watch.faults import WatchLimits
from edge_agent.wear.model import ForceModel, Network, StationModel
from edge_agent.wear.photos import PhotoScale
from edge_agent.wear.tracker import Tracker

MAIN_STATION = "main"
_RATE_TOLERANCE = 0.02  # a DAQ's clock divider rarely gives the exact rate
_RENDERED = "The bundle was trained on rendered parts, and camera.simulated is not set."
_WARNING_SHARE = 0.85  # of the limit, where no warning level is set


@dataclass(frozen=True)
class Station:
    name: str
    channels: tuple[int, ...]  # of the signal
    window: tuple[float, float]
    limit: float | None
    warning: float | None
    index_warning: float | None
    model_id: str | None
    model: StationModel | None
    network: Network | None
    tracker: Tracker | None
    photo_scale: PhotoScale | None = None  # for the station whose cut the camera measures


class Setup:
    """`mismatch` says why the bundle cannot be used on this signal. Strokes then get no wear value."""

    def __init__(
        self,
        signal: Signal,
        settings: ToolSettings,
        model: ForceModel | None = None,
        vision: VisionModel | None = None,
        *,
        simulated_photos: bool = False,
    ) -> None:
        self.signal = signal
        self.watch_limits = WatchLimits(
            settings.teach_strokes,
            settings.peak_limit_pct / 100,
            settings.envelope_pct / 100,
            settings.coil_step_pct / 100,
            settings.friction_limit_pct / 100,
        )
        self.mismatch = _mismatch(signal, model.spec.signal) if model else None
        self.model = None if self.mismatch else model
        # The signal's channel for each of the model's.
        self.model_channels = _pair_channels(signal, self.model.spec.signal) if self.model else []
        if self.model:
            self.stations = _model_stations(self.model, self.model_channels, settings)
        else:
            self.stations = tuple(
                _station(name, _named_channels(name, own, signal), own.window, own, settings)
                for name, own in (settings.stations or {MAIN_STATION: StationSettings()}).items()
            )
        refused = vision and vision.spec.simulated and not simulated_photos
        self.vision_mismatch = _RENDERED if refused else None
        self.vision = None if refused else vision
        self.mismatches = [each for each in (self.mismatch, self.vision_mismatch) if each]
        self.model_id = next((each.id for each in (self.model, self.vision) if each), None)
        if self.vision and self.vision.spec.scale:
            watched = _camera_station(self.stations, settings.camera_station)
            self.stations = tuple(
                replace(each, model_id=self.model_id, photo_scale=self.vision.spec.scale)
                if each.name == watched
                else each
                for each in self.stations
            )


def _camera_station(stations: tuple[Station, ...], named: str | None) -> str | None:
    names = [station.name for station in stations]
    if named is not None and named not in names:
        raise InputError(f"camera_station names {named!r}, but there are {', '.join(names)}.")
    return named or (names[0] if len(names) == 1 else None)


def _mismatch(signal: Signal, trained: Signal) -> str | None:
    if trained.simulated and not signal.simulated:
        return "The bundle was trained on simulated data, and this signal is not marked as simulated."
    if signal.sample_rate_hz < trained.sample_rate_hz * (1 - _RATE_TOLERANCE):
        return (
            f"The bundle needs at least {trained.sample_rate_hz:g} Hz, "
            f"and this signal has {signal.sample_rate_hz:g} Hz."
        )
    if not _pair_channels(signal, trained):
        return (
            f"The bundle was trained on the channels {', '.join(trained.channels)}, "
            f"and this signal has {', '.join(signal.channels)}."
        )
    if signal.unit and trained.unit and signal.unit != trained.unit:
        return f"The bundle was trained on a signal in {trained.unit}, and this one is in {signal.unit}."
    return None


def _pair_channels(signal: Signal, trained: Signal) -> list[int]:
    """By name, or else by position where that cannot swap two named channels. Empty where neither works."""
    here, there = ([name.casefold() for name in each.channels] for each in (signal, trained))
    unnamed = any(all(re.fullmatch(r"ch\d+", name) for name in names) for names in (here, there))
    if set(there) <= set(here):
        return [here.index(name) for name in there]
    return list(range(len(here))) if len(here) == len(there) and (unnamed or len(here) == 1) else []


def _named_channels(station: str, own: StationSettings, signal: Signal) -> tuple[int, ...]:
    known = [name.casefold() for name in signal.channels]
    for name in own.channels:
        if name.casefold() not in known:
            raise InputError(
                f"stations.{station}.channels names {name!r}, but there are {', '.join(signal.channels)}."
            )
    return tuple(known.index(name.casefold()) for name in own.channels) or tuple(range(len(known)))


def _model_stations(model: ForceModel, order: list[int], settings: ToolSettings) -> tuple[Station, ...]:
    names = [station.name for station in model.spec.stations]
    for name in settings.stations:
        if name not in names:
            raise InputError(f"stations.{name} is not in the bundle, which has {', '.join(names)}.")
    return tuple(
        _station(
            trained.name,
            tuple(order[channel] for channel in trained.channels),
            trained.window,
            settings.stations.get(trained.name, StationSettings()),
            settings,
            model,
        )
        for trained in model.spec.stations
    )


def _station(
    name: str,
    channels: tuple[int, ...],
    window: tuple[float, float],
    own: StationSettings,
    tool: ToolSettings,
    model: ForceModel | None = None,
) -> Station:
    trained = next(each for each in model.spec.stations if each.name == name) if model else None
    calibration = trained.calibration if trained else None
    limit = own.wear_limit or tool.wear_limit or (calibration.default_limit if calibration else None)
    warning = own.wear_warning or tool.wear_warning
    if limit and not (warning and warning < limit):
        warning = _WARNING_SHARE * limit
    tracker = Tracker(calibration.growth, calibration.error, limit) if calibration else None
    index_warning = own.index_warning or tool.index_warning
    model_id, network = (model.id, model.networks[name]) if model else (None, None)
    return Station(name, channels, window, limit, warning, index_warning, model_id, trained, network, tracker)
