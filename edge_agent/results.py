"""What the pipeline finds. The field names are those on the wire; what is not known is None."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from edge_agent.types import PartSeen

Stage: TypeAlias = Literal["run_in", "steady", "accelerated"]
AnomalyKind: TypeAlias = Literal[
    "double_sheet", "slug", "empty_stroke", "broken_punch", "overload", "underload", "shape"
]
Detail: TypeAlias = dict[str, str | float | None]


@dataclass(frozen=True, slots=True)
class Context:
    job: str | None = None
    coil: str | None = None


@dataclass(frozen=True, slots=True)
class Force:
    """The sum of the force channels after drift correction, with the main load positive."""

    peak: float | None
    reverse: float | None
    unit: str | None


@dataclass(frozen=True, slots=True)
class ChannelForce:
    peak: float | None
    reverse: float | None
    work: float | None  # the area under the positive force over time, in the force's unit times seconds


@dataclass(frozen=True, slots=True)
class Anomaly:
    kind: AnomalyKind
    channel: str


@dataclass(frozen=True)
class Estimate:
    """What one sensor alone says of a station's wear."""

    quantity: str
    value: float
    low: float
    high: float
    unit: str


@dataclass(frozen=True, slots=True)
class Wear:
    """One station's wear. `low` and `high` bound 90 % intervals."""

    station: str
    life: str
    stroke: int  # since this station's last regrind
    quantity: str | None = None
    index: float | None = None
    value: float | None = None
    low: float | None = None
    high: float | None = None
    unit: str | None = None
    limit: float | None = None
    stage: Stage | None = None
    remaining_strokes: int | None = None
    remaining_low: int | None = None
    remaining_high: int | None = None
    force: Estimate | None = None  # only beside a camera that measures the same quantity
    camera: Estimate | None = None

    @property
    def for_limits(self) -> float | None:
        """`value`, or the higher of two sensors that disagree, since that one may be right."""
        if self.value is None and self.force and self.camera:
            return max(self.force.value, self.camera.value)
        return self.value


@dataclass(frozen=True, slots=True)
class StrokeResult:
    time_s: float
    tool: str
    life: str
    stroke: int
    model: str | None
    context: Context
    force: Force
    channels: dict[str, ChannelForce]
    wear: Wear  # the station nearest its limit
    stations: tuple[Wear, ...]
    anomalies: tuple[Anomaly, ...]
    quality: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class PartResult:
    part: PartSeen
    tool: str
    life: str
    stroke: int | None
    context: Context
    quantity: str | None
    unit: str | None
    wear: Wear  # the station that the camera watches
    quality: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Alarm:
    """An alarm as it stands after a change. A tool has at most one alarm of a name."""

    name: str
    active: bool
    message: str
    time_s: float
    stations: tuple[str, ...] = ()
    acknowledged: bool = False


@dataclass(frozen=True, slots=True)
class Notice:
    """Something that happened once, such as a new coil."""

    kind: str
    message: str
    time_s: float
    detail: Detail = field(default_factory=dict)


Result: TypeAlias = StrokeResult | PartResult | Alarm | Notice
