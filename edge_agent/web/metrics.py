"""The press for Prometheus. What is not known has no sample."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from edge_agent.messages.reports import HealthMessage
from edge_agent.sources.base import NO_SOURCE
from edge_agent.web.view import View, is_simulated

_HELP = {
    "wear": "A station's wear, in the unit that the label names.",
    "wear_low": "The lower end of the wear's 90 % interval.",
    "wear_high": "The upper end of the wear's 90 % interval.",
    "wear_limit": "The wear at which the station is due for a regrind.",
    "wear_by_sensor": "What force or camera alone says of the wear.",
    "wear_index": "Relative wear, which compares only within one life.",
    "remaining_strokes": "Strokes until the wear reaches its limit.",
    "life_strokes": "Strokes since the station's last regrind.",
    "strokes_total": "The press's stroke messages.",
    "last_stroke_age_seconds": "Time since the last stroke.",
    "peak_force": "The last stroke's peak, in the unit that the label names.",
    "last_photo_age_seconds": "Time since the last photo.",
    "alarm_active": "1 while the alarm stands.",
    "setup_mode": "1 while strokes are counted and not judged.",
    "pipeline_up": "0 while the pipeline is stuck, and the other figures are old.",
    "healthy": "0 while the health message lists a problem.",
    "simulated": "1 where the data is simulated.",
    "source_connected": "1 while the force device delivers samples.",
    "gaps_total": "Times since the start that the press was not observed.",
    "camera_connected": "1 while the camera delivers frames.",
    "broker_connected": "1 while the MQTT broker is connected.",
    "outbox_waiting_messages": "Messages that the broker has not acknowledged.",
    "outbox_dropped_messages_total": "Messages deleted unsent for lack of space.",
    "recordings_bytes": "Disk space used by recordings.",
}
Sample = tuple[str, float | None, dict[str, str]]


class _Press(Collector):
    def __init__(self, view: View) -> None:
        self._view = view

    def collect(self) -> Iterator[Metric]:
        families: dict[str, Metric] = {}
        health = self._view.health()
        for name, value, labels in (*_tool(self._view, health), *_agent(self._view, health)):
            if value is not None:
                kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
                family = families.setdefault(name, kind(f"presswear_{name}", _HELP[name]))
                family.add_sample(f"presswear_{name}", {"press": self._view.state.press, **labels}, value)
        yield from families.values()


def make_registry(view: View) -> CollectorRegistry:
    """One of its own, since a process may hold several agents."""
    registry = CollectorRegistry()
    registry.register(_Press(view))
    ProcessCollector(registry=registry)
    return registry


def _tool(view: View, health: HealthMessage) -> Iterator[Sample]:
    for wear in view.state.stations:
        station = {"tool": view.state.tool, "station": wear.station}
        measured = station | {"quantity": wear.quantity or "", "unit": wear.unit or ""}
        yield "wear", wear.value, measured
        yield "wear_low", wear.low, measured
        yield "wear_high", wear.high, measured
        yield "wear_limit", wear.limit, measured
        yield "wear_index", wear.index, station
        yield "remaining_strokes", wear.remaining_strokes, station
        is_counted = wear.stroke or health.source.kind != NO_SOURCE
        yield "life_strokes", wear.stroke if is_counted else None, station
        for sensor, own in (("force", wear.force), ("camera", wear.camera)):
            if own:
                labels = station | {"sensor": sensor, "quantity": own.quantity, "unit": own.unit}
                yield "wear_by_sensor", own.value, labels
    yield "setup_mode", view.state.setup_mode, {}
    for alarm in view.alarms():
        yield "alarm_active", alarm.active, {"alarm": alarm.name}
    if view.stroke:
        force = view.stroke.news.message.force
        yield "last_stroke_age_seconds", view.stroke.age_s, {}
        yield "peak_force", force.peak, {"unit": force.unit or ""}
    if view.part:
        yield "last_photo_age_seconds", view.part.age_s, {}


def _agent(view: View, health: HealthMessage) -> Iterator[Sample]:
    yield "pipeline_up", view.heard.stuck_s is None, {}
    yield "healthy", health.ok, {}
    yield "simulated", is_simulated(health), {}
    yield "strokes_total", view.state.seq if health.source.kind != NO_SOURCE else None, {}
    yield "source_connected", health.source.connected, {}
    yield "gaps_total", health.source.gaps, {}
    yield "camera_connected", health.camera.connected if health.camera else None, {}
    yield "broker_connected", health.broker.connected, {}
    yield "outbox_waiting_messages", health.outbox.waiting, {}
    yield "outbox_dropped_messages_total", health.outbox.dropped, {}
    yield "recordings_bytes", health.recorder.used_bytes if health.recorder else None, {}
