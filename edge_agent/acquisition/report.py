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

    @property
    def problems(self) -> tuple[str, ...]:
        findings = tuple(finding.message for channel in self.channels for finding in channel.findings)
        return (self.fault, *findings) if self.fault else findings


@dataclass(frozen=True, slots=True)
class Probe:
    health: DeviceHealth  # at the end
    strokes: tuple[Stroke, ...]  # the whole ones

    @property
    def strokes_per_minute(self) -> float | None:
        periods_s = sorted(stroke.period_s for stroke in self.strokes if stroke.period_s)
        return 60 / periods_s[len(periods_s) // 2] if periods_s else None
