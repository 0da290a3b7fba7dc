"""Faults of the measuring chain. They are alarms of the agent, never of the tool."""

from edge_agent.acquisition.report import DeviceHealth
from edge_agent.messages.reports import SensorHealth, SourceHealth
from edge_agent.service.outlet import Outlet
from edge_agent.types import Signal

DEVICE_LOST = "device_lost"
_FINDINGS = ("saturated", "dead", "drift")


class SensorAlarms:
    def __init__(self, outlet: Outlet) -> None:
        self._outlet = outlet
        self._subjects: dict[str, object] = {}

    def look(self, device: DeviceHealth | None) -> None:
        """An alarm stays as it is while nothing is known: before the first contact, or without samples."""
        if device is None:
            for name in (DEVICE_LOST, *(f"sensor_{kind}" for kind in _FINDINGS)):
                self._set(name, None, None)
            return
        if device.connected or device.fault:
            self._set(DEVICE_LOST, device.cause, device.fault)
        for kind in _FINDINGS if device.channels else ():
            found = {c.name: f.message for c in device.channels for f in c.findings if f.kind == kind}
            self._set(f"sensor_{kind}", tuple(found), " ".join(found.values()) or None)

    def _set(self, name: str, subject: object, message: str | None) -> None:
        """It is raised anew for another cause or channel, and not for another figure in its message."""
        if name not in self._subjects or self._subjects[name] != subject:
            self._subjects[name] = subject
            self._outlet.set_own_alarm(name, message)


def source_health(kind: str, signal: Signal, device: DeviceHealth | None, gaps: int) -> SourceHealth:
    sensors = tuple(
        SensorHealth(
            name=channel.name,
            noise_kn=channel.noise_kn,
            range_share=channel.range_share,
            drift_kn_per_s=channel.drift_kn_per_s,
            findings={finding.kind: finding.message for finding in channel.findings},
        )
        for channel in (device.channels if device else ())
    )
    return SourceHealth(
        kind=kind,
        simulated=signal.simulated,
        gaps=gaps,
        connected=device.connected if device else None,
        fault=device.fault if device else None,
        sample_rate_hz=signal.sample_rate_hz,
        measured_rate_hz=device.measured_rate_hz if device else None,
        sensors=sensors,
    )
