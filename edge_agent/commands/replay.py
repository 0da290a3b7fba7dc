"""`edge-agent replay`."""

from pathlib import Path
from typing import Annotated

import typer


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A recording: a file or a folder of files.")],
    model: Annotated[Path | None, typer.Option(metavar="BUNDLE", help="Without one, only the index.")] = None,
    new_tool: Annotated[bool, typer.Option("--new-tool", help="The tool starts freshly ground.")] = False,
    sample_rate: Annotated[float | None, typer.Option(metavar="HZ", help="If the file does not say.")] = None,
    layout: Annotated[
        str | None, typer.Option(metavar="stream|rows", help="Continuous (default), or one stroke a row.")
    ] = None,
    channel: Annotated[
        list[str] | None, typer.Option(metavar="NAME_OR_INDEX", help="A force channel. Repeat for several.")
    ] = None,
    cam: Annotated[
        str | None, typer.Option(metavar="NAME_OR_INDEX", help="The cam or trigger channel.")
    ] = None,
    unit: Annotated[str | None, typer.Option(help="Of the force, if the file does not say.")] = None,
    wear_limit: Annotated[float | None, typer.Option(help="In the bundle's unit.")] = None,
) -> None:
    """Print a recording's stroke messages as JSON Lines."""
    import math
    import sys

    from edge_agent.bundle import load_force
    from edge_agent.errors import InputError
    from edge_agent.pipeline import Setup
    from edge_agent.pipeline.settings import ToolSettings
    from edge_agent.readers import open_recording
    from edge_agent.service.replay import print_messages

    if wear_limit is not None and not 0 < wear_limit < math.inf:
        raise InputError("--wear-limit must be a positive number.")
    recording = open_recording(
        file, sample_rate_hz=sample_rate, layout=layout, channels=channel or (), cam=cam, unit=unit
    )
    setup = Setup(recording.signal, ToolSettings(wear_limit=wear_limit), load_force(model) if model else None)
    print_messages(recording, setup, sys.stdout.buffer, sys.stderr, new=new_tool)
