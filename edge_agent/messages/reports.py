"""The messages about the tool and the agent, as opposed to single strokes."""

from typing import Literal

from edge_agent.messages.camera import CameraHealth
from edge_agent.messages.page import PageHealth
from edge_agent.messages.recorder import RecorderHealth
from edge_agent.messages.stroke import Context, Wear
from edge_agent.messages.values import Message, Number, Time
from edge_agent.results import Alarm
from edge_agent.types import Gap


class EventMessage(Message):
    """Something that happened once: a command, a change of an alarm, a gap, a new coil."""

    id: str
    """Unique among all messages. A duplicate has the same id."""
    seq: int
    """Counts this press's events from 1."""
    press: str
    tool: str
    life: str
    stroke: int
    """The last stroke of this life before the event."""
    time: Time
    kind: str
    """New kinds may be added."""
    message: str
    """For people. Its wording may change."""
    detail: dict[str, bool | int | str | Number]


class StateMessage(Message):
    """The mounted tool as it is now."""

    press: str
    time: Time
    seq: int
    """The newest stroke message, which may still be on its way."""
    tool: str
    life: str
    stroke: int
    model: str | None
    context: Context
    setup_mode: bool
    wear: Wear
    """The station nearest its limit."""
    stations: tuple[Wear, ...]
    alarms: tuple[str, ...]
    """The names of the active alarms."""


class AlarmMessage(Message):
    """An alarm as it stands. One that has ended stays retained, with `active` false."""

    press: str
    tool: str | None
    """Null for an alarm of the agent itself."""
    name: str
    active: bool
    acknowledged: bool
    message: str
    time: Time
    stations: tuple[str, ...]


class BrokerHealth(Message):
    connected: bool
    problem: str | None
    """Why messages do not get through now."""
    last_problem: str | None
    """The latest problem since the agent started, even if it is over."""
    subscribers: bool | None
    """Whether anybody subscribed to the latest stroke. Null where the broker does not say."""


class OutboxHealth(Message):
    waiting: int
    """Messages that the broker has not acknowledged."""
    dropped: int
    """Messages ever deleted unsent for lack of space."""
    used_bytes: int
    oldest_seq: int | None
    """The oldest stroke message that can be sent again."""
    problem: str | None


class SensorHealth(Message):
    """One channel's sensor, cable and amplifier."""

    name: str
    noise_kn: Number
    """The standard deviation at rest."""
    range_share: Number
    """The largest magnitude of the last ten seconds, as a share of full scale."""
    drift_kn_per_s: Number
    """Null in the first half minute."""
    findings: dict[str, str]
    """A sentence for each of `saturated`, `dead` and `drift` that holds."""


class SourceHealth(Message):
    kind: str
    simulated: bool
    gaps: int
    """Since the agent started."""
    connected: bool | None
    """Whether the device delivers samples at the right rate. Null for a source without a device."""
    fault: str | None
    """Why it does not."""
    sample_rate_hz: float
    """As configured, or the nearest that the device can do."""
    measured_rate_hz: Number
    sensors: tuple[SensorHealth, ...]
    """Empty while the device delivers nothing."""


class HealthMessage(Message):
    """Whether the agent can measure and deliver."""

    press: str
    time: Time
    ok: bool
    problems: tuple[str, ...]
    """Each thing that is wrong, as a sentence."""
    box: str
    """The host name."""
    run: str
    """Random for each start of an agent."""
    uptime_s: int
    cpu_s: float
    """Processor time used since the start."""
    clock: Literal["ok", "unset", "stepped"]
    source: SourceHealth
    """Its `kind` is none at a press that has only a camera."""
    camera: CameraHealth | None
    broker: BrokerHealth
    outbox: OutboxHealth
    recorder: RecorderHealth | None
    page: PageHealth | None


class StatusMessage(Message):
    """Whether the agent is connected. The broker publishes `online` false as its last will."""

    press: str
    online: bool
    version: str


def describe_alarm(alarm: Alarm) -> str:
    if alarm.acknowledged:
        return f"Alarm {alarm.name} was acknowledged."
    return f"Alarm {alarm.name}: {alarm.message}" if alarm.active else f"Alarm {alarm.name} has ended."


def describe_gap(gap: Gap) -> str:
    length = "an unknown time" if gap.duration_s is None else f"{gap.duration_s:.3f} s"
    return f"The press was not observed for {length} ({gap.cause})."
