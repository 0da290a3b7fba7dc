"""`edge-agent schemas`."""

import json
from pathlib import Path
from typing import Annotated

import typer


def schemas(folder: Annotated[Path, typer.Argument(metavar="FOLDER")]) -> None:
    """Write the messages' JSON Schemas and the AsyncAPI document."""
    from edge_agent.messages.schemas import documents

    folder.mkdir(parents=True, exist_ok=True)
    for name, document in documents().items():
        (folder / name).write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")
