"""All that is remembered of one tool. Arrays in it are replaced, never changed in place."""

from dataclasses import dataclass, field

from edge_agent.plain import Arrays, Document, from_plain, to_plain
from edge_agent.results import Alarm, Context
from edge_agent.watch.monitor import Watch
from edge_agent.wear.estimators import EstimatorState
from edge_agent.wear.index import IndexState
from edge_agent.wear.photos import PhotoTrend
from edge_agent.wear.tracker import Track

STATE_FORMAT = 1


@dataclass
class Anchor:
    """The last that was known of a station's wear in terms that any bundle understands."""

    stroke: int = 0
    new: bool = False
    wear: float | None = None  # None, and not new, is unknown
    spread: float | None = None  # None for an inspection, whose spread the bundle knows
    unit: str | None = None
    quantity: str | None = None


@dataclass
class StationState:
    life: str
    anchor: Anchor
    stroke: int = 0
    index: IndexState = field(default_factory=IndexState)
    model: str | None = None  # the bundle to which the rest belongs
    track: Track | None = None
    scale: tuple[str, str] | None = None  # the track's quantity and unit
    estimator: EstimatorState = field(default_factory=EstimatorState)
    reading: float | None = None  # the estimator's latest
    unseen: int = 0  # strokes that wore the tool since the last usable one
    misfits: int = 0  # rises with each stroke that does not fit the tool, and falls with each that does
    misfit: str = ""  # how the latest of them did not
    wrong_tool: bool = False
    aside: Anchor | None = None  # what was known of another quantity than the bundle's
    photos: PhotoTrend | None = None
    disagree: bool = False  # force and camera


@dataclass
class EarlierLife:
    """What a regrind replaced."""

    life: str
    stroke: int
    began_new: bool
    stations: dict[str, StationState]


@dataclass
class ToolState:
    name: str
    life: str
    began_new: bool
    stroke: int = 0
    context: Context = field(default_factory=Context)
    setup_mode: bool = False
    alarms: dict[str, Alarm] = field(default_factory=dict)
    channels: tuple[str, ...] = ()  # that the watch was taught on
    watch: Watch = field(default_factory=Watch)
    stations: dict[str, StationState] = field(default_factory=dict)
    earlier: EarlierLife | None = None
    period_s: float | None = None  # the last that was known
    running: bool = False  # the latest stroke followed the one before without a stop
    faulty: int = 0  # rises with each anomalous stroke, and falls with each good one
    foreign: bool = False  # the lasting fault is on every channel, as with another tool
    after_gap: bool = False


def new_tool(name: str, life_id: str, *, new: bool) -> ToolState:
    """`new` says that the tool is freshly ground. Otherwise its wear is unknown."""
    return ToolState(name, life_id, new)


def dump_state(state: ToolState) -> tuple[Document, Arrays]:
    return to_plain(state, STATE_FORMAT)


def load_state(document: Document, arrays: Arrays) -> ToolState:
    return from_plain(ToolState, document, arrays, STATE_FORMAT, "The tool's state")
