"""`edge-agent run`."""

import gc
import logging
import signal
from pathlib import Path
from typing import Annotated

import typer

ConfigOption = Annotated[
    Path, typer.Option("--config", "-c", envvar="PRESSWEAR_CONFIG", help="The agent's TOML file.")
]
DEFAULT_CONFIG = Path("agent.toml")


def run(config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Measure a press and publish its strokes. SIGHUP reloads bundles and limits."""
    early_hangups: list[int] = []
    signal.signal(signal.SIGHUP, lambda number, _: early_hangups.append(number))  # or it would end the start
    from edge_agent.service.agent import Agent
    from edge_agent.service.config import load_config

    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("edge_agent").setLevel(logging.INFO)
    agent = Agent(load_config(config), reread=lambda: load_config(config))
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: agent.stop())
    signal.signal(signal.SIGHUP, lambda *_: agent.reload())
    if early_hangups:
        agent.reload()
    gc.freeze()  # or a full collection would hold up a stroke while it walks all that was imported
    agent.run()
