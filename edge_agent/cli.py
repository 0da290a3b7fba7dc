"""The `edge-agent` command."""

import typer

from edge_agent.commands import classify, commission, demo, fleet, recordings, replay, run, schemas, tools
from edge_agent.commands.guard import run_guarded

app = typer.Typer(
    help="Tool-wear monitor for blanking presses: force samples in, wear per stroke on MQTT.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they could print a password among the local variables
    rich_markup_mode=None,
)
for command in (
    *(commission.init, commission.check, run.run, replay.replay, classify.classify, demo.demo),
    *(*tools.COMMANDS, fleet.backup, fleet.restore, schemas.schemas),
):
    app.command()(command)
app.add_typer(fleet.bundle, name="bundle")
app.add_typer(recordings.recordings, name="recordings")


def main() -> None:
    run_guarded(app)
