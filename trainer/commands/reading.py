"""The arguments of every command that reads tool lives."""

from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from typer import Argument, Option

Data: TypeAlias = Annotated[
    Path,
    Argument(
        metavar="DATA",
        help="A folder of tool lives, of shifts with a toolroom log, or of the agent's recordings.",
    ),
]
SampleRate: TypeAlias = Annotated[float | None, Option(metavar="HZ", help="Needed unless the files say it.")]
Layout: TypeAlias = Annotated[
    Literal["stream", "rows"] | None, Option(help="Continuous (the default), or one stroke a row or file.")
]
Channels: TypeAlias = Annotated[
    list[str] | None,
    Option(
        metavar="NAME_OR_INDEX", help="A force channel to use. Repeatable; by default all that may be forces."
    ),
]
Cam: TypeAlias = Annotated[str | None, Option(metavar="NAME_OR_INDEX", help="The cam or trigger channel.")]
Unit: TypeAlias = Annotated[
    str | None, Option(help="Of the force, where the files do not say it: N, kN, MN or V.")
]
Tool: TypeAlias = Annotated[
    str | None, Option(help="Whose lives, where a toolroom log or the agent's recordings hold several tools.")
]
Stations: TypeAlias = Annotated[
    list[str] | None,
    Option(metavar="NAME=CHANNELS@FROM-TO", help="A punch, as in pierce=ch0,ch1 or trim@0.5-1. Repeatable."),
]
