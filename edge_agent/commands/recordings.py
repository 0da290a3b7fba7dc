"""`edge-agent recordings`. Both commands work beside a running agent, and without one."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from edge_agent.commands.pipe import PIPE, piped
from edge_agent.commands.run import DEFAULT_CONFIG, ConfigOption
from edge_agent.errors import InputError

recordings = typer.Typer(
    help="List or copy the training set that the agent has recorded.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@recordings.command()
def export(
    out: Annotated[
        str, typer.Argument(metavar="FOLDER", help="A new one, or - for a tar on standard output.")
    ],
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Copy the recordings, for `trainer fit` and `fit-images`."""
    from edge_agent.recordings.export import snapshot, write_folder, write_tar
    from edge_agent.service.config_file import find_state_dir

    files = snapshot(find_state_dir(config))
    if out == PIPE:
        write_tar(files, piped(sys.stdout.buffer))
        sys.stdout.buffer.flush()
    else:
        write_folder(files, Path(out))
        print(f"Exported to {out}. Next: trainer fit {out} --out RUN")


@recordings.command("list")
def list_lives(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[FOLDER]", help="Exports. Left out, the config's press.")
    ] = None,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Print a line for each recorded tool life."""
    from edge_agent.recordings.export import recordings_of
    from edge_agent.recordings.lives import read_lives
    from edge_agent.recordings.survey import recordings_under
    from edge_agent.service.config_file import find_state_dir

    folder = folder or recordings_of(find_state_dir(config))
    if not recordings_under(folder):
        raise InputError(f"There are no recordings in {folder}.")
    rows = [("run", "tool", "press", "began", "start", "strokes", "runs", "frames", "inspections")]
    rows += [
        (
            *(life.name, life.tool, ",".join(life.presses), life.began[:16].replace("T", " ")),
            "new" if life.from_new else "unknown",
            "{}-{}".format(*life.span) if life.runs else "none",
            *(str(len(life.runs)), str(len(life.frames)), str(len(life.of_kind("inspection")))),
        )
        for life in read_lives(folder)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
