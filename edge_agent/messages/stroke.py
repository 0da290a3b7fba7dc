"""The message for one stroke."""

from edge_agent.messages.values import Message, Number, Time, timestamp
from edge_agent.results import StrokeResult


class Context(Message):
    job: str | None
    coil: str | None


class Force(Message):
    """The sum of the force channels after drift correction, with the main load positive."""

    peak: Number
    reverse: Number
    """The reverse load at breakthrough."""
    unit: str | None


class ChannelForce(Message):
    peak: Number
    reverse: Number
    work: Number
    """The area under the positive force over time, in the force's unit times seconds."""


class Anomaly(Message):
    kind: str
    """Such as double_sheet, slug, empty_stroke, broken_punch, overload, underload or shape."""
    channel: str


class Estimate(Message):
    """What one sensor alone says of the wear."""

    quantity: str
    value: Number
    low: Number
    high: Number
    unit: str


class Wear(Message):
    """The wear of one station (punch). What is not known is null."""

    station: str
    life: str
    """Changes with each regrind of this station."""
    stroke: int
    """Strokes since this station's last regrind."""
    quantity: str | None
    """What `value` measures, such as edge_radius."""
    index: Number
    """Relative wear without a unit. It compares only within one life."""
    value: Number
    low: Number
    """With `high`, a 90 % interval for `value`."""
    high: Number
    unit: str | None
    limit: Number
    stage: str | None
    """run_in, steady or accelerated."""
    remaining_strokes: int | None
    """Until `value` reaches `limit`."""
    remaining_low: int | None
    """With `remaining_high`, a 90 % interval for `remaining_strokes`."""
    remaining_high: int | None
    force: Estimate | None
    """The force's own estimate, beside a camera's of the same quantity."""
    camera: Estimate | None
    """The camera's own estimate. It has no share in `value` where its `quantity` is another."""


class StrokeMessage(Message):
    """One press stroke."""

    id: str
    """Unique among all messages. A duplicate has the same id."""
    seq: int
    """Counts this press's stroke messages from 1."""
    press: str
    tool: str
    life: str
    """Changes with each regrind of the tool."""
    stroke: int
    """Counts this life from 1."""
    time: Time
    """The stroke's start, in UTC. Order strokes by `seq`, never by this."""
    model: str | None
    """The id of the bundle that made the estimate."""
    context: Context
    force: Force
    channels: dict[str, ChannelForce]
    wear: Wear
    """The station nearest its limit."""
    stations: tuple[Wear, ...] = ()
    """Present only for a tool with several stations."""
    anomaly: bool
    anomalies: tuple[Anomaly, ...]
    quality: tuple[str, ...]
    """Why a value is missing or less sure. New words may be added."""

    def encode(self) -> bytes:
        return self.model_dump_json(exclude=None if self.stations else {"stations"}).encode()


def stroke_message(result: StrokeResult, *, press: str, message_id: str, seq: int) -> StrokeMessage:
    return StrokeMessage.model_validate(
        {
            "id": message_id,
            "seq": seq,
            "press": press,
            "tool": result.tool,
            "life": result.life,
            "stroke": result.stroke,
            "time": timestamp(result.time_s),
            "model": result.model,
            "context": result.context,
            "force": result.force,
            "channels": result.channels,
            "wear": result.wear,
            "stations": result.stations if len(result.stations) > 1 else (),
            "anomaly": bool(result.anomalies),
            "anomalies": result.anomalies,
            "quality": result.quality,
        }
    )
