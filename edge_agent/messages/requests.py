"""Commands as the CLI and the MES send them, and their replies."""

from typing import Annotated, Literal, Self, TypeAlias

from pydantic import AwareDatetime, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from edge_agent.errors import InputError
from edge_agent.messages.faults import name_faults
from edge_agent.messages.reports import AlarmMessage, HealthMessage, StateMessage
from edge_agent.messages.values import Message, Name, Text

MAX_REQUEST_BYTES = 64 * 2**20  # room for the reference strokes of an imported tool
WearValue = Annotated[float, Field(ge=0, allow_inf_nan=False)]
WearUnit: TypeAlias = Literal["um", "mm", "pct"]
Seq = Annotated[int, Field(ge=1, le=2**53)]


class ToolExport(Message):
    """All that a press knows of a tool. Pass it on unchanged."""

    format_version: int
    tool: Name
    press: Name
    time: AwareDatetime
    document: str
    arrays: dict[str, str]
    sha256: str


class BaseRequest(Message):
    model_config = ConfigDict(extra="forbid", strict=True)

    id: Name
    """Chosen by the sender. A command is applied once for each id, so it is safe to repeat."""
    expires: AwareDatetime | None = None
    """Not applied after this time."""
    tool: Name | None = None
    """Not applied if another tool is mounted."""


class Mount(BaseRequest):
    """Mount a tool. One that the press knows carries on with its wear, unless told otherwise."""

    command: Literal["mount"]
    tool: Name
    condition: Literal["new", "unknown"] | None = None
    wear: WearValue | None = None
    """As measured, for every station."""
    unit: WearUnit | None = None

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if self.condition and self.wear is not None:
            raise ValueError("give a condition or a measured wear, not both")
        if (self.wear is None) != (self.unit is None):
            raise ValueError("wear and unit go together")
        return self


class Regrind(BaseRequest):
    """Start a new life of the tool, or of one station."""

    command: Literal["regrind"]
    station: Name | None = None


class UndoRegrind(BaseRequest):
    """Take back the latest regrind."""

    command: Literal["undo_regrind"]


class SetContext(BaseRequest):
    """Set the job or the coil. An empty text clears it."""

    command: Literal["set_context"]
    job: Text | None = None
    coil: Text | None = None

    @model_validator(mode="after")
    def _sets_something(self) -> Self:
        if self.job is None and self.coil is None:
            raise ValueError("give a job, a coil or both")
        return self


class Inspect(BaseRequest):
    """Record a measurement of the tool as it is now."""

    command: Literal["inspect"]
    wear: WearValue
    unit: WearUnit
    station: Name | None = None


class Teach(BaseRequest):
    """Take a new reference from the next strokes."""

    command: Literal["teach"]


class SetupMode(BaseRequest):
    """Switch setup mode on or off."""

    command: Literal["setup_mode"]
    on: bool


class Acknowledge(BaseRequest):
    """Acknowledge an alarm."""

    command: Literal["acknowledge"]
    alarm: Name


class Resend(BaseRequest):
    """Send a range of `seq` again, both ends included."""

    command: Literal["resend"]
    first: Seq
    last: Seq
    topic: Literal["stroke", "part", "event"] = "stroke"


class ExportTool(BaseRequest):
    """Reply with the state of a tool, mounted or not."""

    command: Literal["export_tool"]
    tool: Name | None = None
    """The mounted one if left out."""


class ImportTool(BaseRequest):
    """Take over a tool's state from another press. This does not mount it."""

    command: Literal["import_tool"]
    tool: Name | None = None
    """Not applied if the export is of another tool."""
    export: ToolExport
    replace: bool = False
    """Even if this press has used the tool since the export was made."""


class Status(BaseRequest):
    """Reply with state, health and alarms."""

    command: Literal["status"]


class Reload(Message):
    """Load the config's bundles and limits anew. Only the CLI can ask for this, so it is no `Request`."""

    id: Name
    command: Literal["reload"]


ToolRequest: TypeAlias = Regrind | UndoRegrind | SetContext | Inspect | Teach | SetupMode | Acknowledge
Request: TypeAlias = Mount | ToolRequest | Resend | ExportTool | ImportTool | Status
REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="command")])


class Overview(Message):
    state: StateMessage
    health: HealthMessage
    alarms: tuple[AlarmMessage, ...]


class Reply(Message):
    """The answer to a command, sent once its effect is on disk."""

    id: str | None
    """The command's id. Null if none could be read."""
    ok: bool
    message: str
    repeated: bool = False
    """The command had been applied before."""
    export: ToolExport | None = None
    status: Overview | None = None


class _Identified(Message):
    id: Name


def parse_request(payload: bytes) -> Request:
    if len(payload) > MAX_REQUEST_BYTES:
        raise InputError(f"The command is larger than {MAX_REQUEST_BYTES // 2**20} MB.")
    try:
        return REQUEST.validate_json(payload)
    except ValidationError as error:
        raise InputError(f"The command is not valid: {name_faults(error)}.") from None


def is_reload(payload: bytes) -> bool:
    try:
        Reload.model_validate_json(payload)
    except ValidationError:
        return False
    return True


def id_of(payload: bytes) -> str | None:
    """The id of a command that may be invalid otherwise, so that its sender can match the refusal."""
    try:
        return _Identified.model_validate_json(payload[:MAX_REQUEST_BYTES]).id
    except ValidationError:
        return None
