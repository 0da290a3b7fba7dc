"""`edge-agent bundle`, `backup` and `restore`. None asks a question, and `-` is a pipe."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from edge_agent.commands.pipe import PIPE, piped
from edge_agent.commands.run import DEFAULT_CONFIG, ConfigOption
from edge_agent.errors import InputError

Tool = Annotated[str | None, typer.Option(help="For this tool alone. Left out, for all without their own.")]
bundle = typer.Typer(help="Install a bundle, or take it back.", no_args_is_help=True, rich_markup_mode=None)


@bundle.command()
def install(
    source: Annotated[str, typer.Argument(metavar="BUNDLE", help="Its folder, or - for a tar of it.")],
    tool: Tool = None,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Verify a bundle and switch to it, between two strokes."""
    from edge_agent.commissioning import bundles
    from edge_agent.service.config import load_config

    settings, tool = load_config(config), _checked(tool)
    files = (
        bundles.read_piped(piped(sys.stdin.buffer)) if source == PIPE else bundles.read_folder(Path(source))
    )
    print(bundles.install(settings, files, tool))


@bundle.command()
def rollback(tool: Tool = None, config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Go back to the bundle before the latest install."""
    from edge_agent.commissioning.bundles import roll_back
    from edge_agent.service.config import load_config

    print(roll_back(load_config(config), _checked(tool)))


def backup(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A new file, or - for standard output.")],
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Save wear, unsent messages, installed bundles and the config. The agent may run."""
    from edge_agent.commissioning.backup import write_backup
    from edge_agent.service.config import load_config

    settings = load_config(config)
    if file == PIPE:
        write_backup(settings, config, piped(sys.stdout.buffer))
        sys.stdout.buffer.flush()
    else:
        with open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as out:
            try:
                write_backup(settings, config, out)
                out.flush()
                os.fsync(out.fileno())
            except BaseException:
                Path(file).unlink()
                raise
    print(f"Press {settings.press} is backed up.", file=sys.stderr)


def restore(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A backup, or - for standard input.")],
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Replace the state by a backup. The agent must be stopped."""
    from edge_agent.commissioning.restore import restore_backup
    from edge_agent.service.config import load_config

    settings = load_config(config)
    with piped(sys.stdin.buffer) if file == PIPE else Path(file).open("rb") as stream:
        print(restore_backup(settings, stream))


def _checked(tool: str | None) -> str | None:
    from pydantic import TypeAdapter, ValidationError

    from edge_agent.messages.faults import name_faults
    from edge_agent.messages.values import Name

    try:
        return TypeAdapter[str | None](Name | None).validate_python(tool)
    except ValidationError as error:
        raise InputError(f"--tool: {name_faults(error)}.") from None
