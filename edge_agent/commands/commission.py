"""`edge-agent init` and `check`."""

import logging
from typing import Annotated

import typer

from edge_agent.commands.run import DEFAULT_CONFIG, ConfigOption

EXIT_CHECK_FAILED = 1


def init(
    source: Annotated[
        str, typer.Option(metavar="KIND", help="dataq, labamp, ni, serial, file or simulator.")
    ] = "dataq",
    press: Annotated[str | None, typer.Option(metavar="NAME", help="Left out, from the file's name.")] = None,
    broker: Annotated[str, typer.Option(metavar="URL")] = "mqtt://127.0.0.1:1883",
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Write a commented config. An existing file is never overwritten."""
    from edge_agent.commissioning.template import write_first_config

    write_first_config(config, source, press, broker)
    print(f"Wrote {config}. Fill in its [source] table, then run: edge-agent check --config {config}")


def check(
    config: ConfigOption = DEFAULT_CONFIG,
    seconds: Annotated[int, typer.Option(min=4, max=120, help="How long the press is watched.")] = 10,
) -> None:
    """Test config, bundle, device, broker and box. Safe beside a running agent."""
    from edge_agent.commissioning.check.survey import survey

    logging.disable(logging.WARNING)  # the lines say it all
    verdicts = []
    for line in survey(config, seconds):
        print(line, flush=True)
        verdicts.append(line.verdict)
    print(f"Failures: {verdicts.count('FAIL')}. Warnings: {verdicts.count('warn')}.")
    if "FAIL" in verdicts:
        raise typer.Exit(EXIT_CHECK_FAILED)
