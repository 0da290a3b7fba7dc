"""What a live source tells about itself."""

from collections.abc import Mapping
from dataclasses import dataclass

from edge_agent.acquisition.sensors import ChannelHealth
from edge_agent.types import Stroke


@dataclass(frozen=True, slots=True)
class DeviceHealth:
    connected: bool  # samples come, at the right rate
    cause: str | None  # of the fault, as in a gap; None also while it connects for the first time
    fault: str | None  # as a sentence
    sample_rate_hz: float
    measured_rate_hz: float | None  # the latest
    channels: tuple[ChannelHealth, ...]  # empty while not connected, and in the first second
    scans: int  # passed to the detector since the start
    gaps: Mapping[str, int]  # by cause, since the start


@dataclass(frozen=True, slots=True)
class Probe:
    health: DeviceHealth  # at the end
    strokes: tuple[Stroke, ...]  # the whole ones
