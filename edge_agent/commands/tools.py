"""The commands that talk to the running agent."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from edge_agent.commands.run import DEFAULT_CONFIG, ConfigOption
from edge_agent.errors import InputError

if TYPE_CHECKING:
    from edge_agent.messages.requests import Reply

Id = Annotated[str | None, typer.Option("--id", help="A command is applied once for each id.")]
Tool = Annotated[str | None, typer.Option(help="Refuse if another tool is mounted.")]
Station = Annotated[str | None, typer.Option(help="One station of the tool.")]
Unit = Annotated[str | None, typer.Option(metavar="um|mm|pct", help="Of the wear.")]


def _send(config: Path, command: str, request_id: str | None, **fields: Any) -> "Reply":
    from edge_agent.service.config_file import find_state_dir
    from edge_agent.service.control import send

    reply = send(find_state_dir(config), command, request_id, **fields)
    if not reply.ok:
        raise InputError(reply.message)
    return reply


def _do(config: Path, command: str, request_id: str | None, **fields: Any) -> None:
    reply = _send(config, command, request_id, **fields)
    print(f"Applied before: {reply.message}" if reply.repeated else reply.message)


def status(config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Print the running agent's wear, sensors, health and alarms as JSON."""
    overview = _send(config, "status", None).status
    print(overview.model_dump_json(indent=2) if overview else "")


def reload(config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Load the config's bundles and limits, between two strokes."""
    _do(config, "reload", None)


def mount(
    tool: Annotated[str, typer.Argument(metavar="TOOL")],
    new: Annotated[bool, typer.Option("--new", help="It is new or freshly ground.")] = False,
    unknown: Annotated[bool, typer.Option("--unknown", help="Forget what is known of its wear.")] = False,
    wear: Annotated[float | None, typer.Option(help="Its measured wear.")] = None,
    unit: Unit = None,
    config: ConfigOption = DEFAULT_CONFIG,
    request_id: Id = None,
) -> None:
    """Mount a tool. A known one carries on with its wear."""
    if new and unknown:
        raise InputError("Give --new or --unknown, not both.")
    condition = "new" if new else "unknown" if unknown else None
    _do(config, "mount", request_id, tool=tool, condition=condition, wear=wear, unit=unit)


def regrind(
    station: Station = None, tool: Tool = None, config: ConfigOption = DEFAULT_CONFIG, request_id: Id = None
) -> None:
    """Start a new life of the tool or of one station."""
    _do(config, "regrind", request_id, tool=tool, station=station)


def undo_regrind(tool: Tool = None, config: ConfigOption = DEFAULT_CONFIG, request_id: Id = None) -> None:
    """Take back the latest regrind."""
    _do(config, "undo_regrind", request_id, tool=tool)


def set_context(
    job: Annotated[str | None, typer.Option(help="An empty text clears it.")] = None,
    coil: Annotated[str | None, typer.Option(help="An empty text clears it.")] = None,
    tool: Tool = None,
    config: ConfigOption = DEFAULT_CONFIG,
    request_id: Id = None,
) -> None:
    """Set the job and the coil."""
    _do(config, "set_context", request_id, tool=tool, job=job, coil=coil)


def inspect(
    wear: Annotated[float, typer.Option(help="As measured.")],
    unit: Unit,
    station: Station = None,
    tool: Tool = None,
    config: ConfigOption = DEFAULT_CONFIG,
    request_id: Id = None,
) -> None:
    """Record a wear measurement of the mounted tool."""
    _do(config, "inspect", request_id, tool=tool, wear=wear, unit=unit, station=station)


def teach(tool: Tool = None, config: ConfigOption = DEFAULT_CONFIG, request_id: Id = None) -> None:
    """Take a new reference from the next strokes."""
    _do(config, "teach", request_id, tool=tool)


def setup_mode(
    switch: Annotated[str, typer.Argument(metavar="on|off")],
    tool: Tool = None,
    config: ConfigOption = DEFAULT_CONFIG,
    request_id: Id = None,
) -> None:
    """In setup mode, strokes are counted but not judged."""
    if switch not in ("on", "off"):
        raise InputError("Setup mode is on or off.")
    _do(config, "setup_mode", request_id, tool=tool, on=switch == "on")


def acknowledge(
    alarm: Annotated[str, typer.Argument(metavar="ALARM")],
    tool: Tool = None,
    config: ConfigOption = DEFAULT_CONFIG,
    request_id: Id = None,
) -> None:
    """Acknowledge an alarm."""
    _do(config, "acknowledge", request_id, tool=tool, alarm=alarm)


def resend(
    first: Annotated[int, typer.Argument(metavar="FIRST")],
    last: Annotated[int, typer.Argument(metavar="LAST")],
    topic: Annotated[str, typer.Option(metavar="stroke|part|event")] = "stroke",
    config: ConfigOption = DEFAULT_CONFIG,
    request_id: Id = None,
) -> None:
    """Send a range of seq again."""
    _do(config, "resend", request_id, first=first, last=last, topic=topic)


def export_tool(
    tool: Annotated[str, typer.Argument(metavar="TOOL")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new file.")],
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Write a tool's state to a file, for another press."""
    reply = _send(config, "export_tool", None, tool=tool)
    with out.open("xb") as file:
        file.write(reply.export.encode() if reply.export else b"")
    print(reply.message)


def import_tool(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    replace: Annotated[bool, typer.Option("--replace", help="Even over a newer state.")] = False,
    config: ConfigOption = DEFAULT_CONFIG,
    request_id: Id = None,
) -> None:
    """Take over a tool's state from a file. Then mount the tool."""
    from edge_agent.messages.requests import MAX_REQUEST_BYTES

    try:
        with file.open("rb") as opened:
            export = json.loads(opened.read(MAX_REQUEST_BYTES))
    except (ValueError, RecursionError):
        raise InputError(f"{file} is not a file that export-tool wrote.") from None
    _do(config, "import_tool", request_id, export=export, replace=replace)


COMMANDS = (
    *(status, reload, mount, regrind, undo_regrind, set_context, inspect, teach, setup_mode, acknowledge),
    *(resend, export_tool, import_tool),
)
