"""The options of every command that can share out its work. `trainer.parallel.open_workers` takes them."""

from pathlib import Path
from typing import Annotated, TypeAlias

from typer import Option

_PANEL = "For large jobs"

Jobs: TypeAlias = Annotated[
    int | None,
    Option(
        min=1, max=256, help="Processes to work in. By default, one for each core.", rich_help_panel=_PANEL
    ),
]
Cluster: TypeAlias = Annotated[
    str | None,
    Option(
        metavar="ADDRESS", help="Work on this Dask cluster, as in tcp://HOST:8786.", rich_help_panel=_PANEL
    ),
]
CacheFolder: TypeAlias = Annotated[
    Path | None,
    Option(metavar="DIR", help="Keep up to 2 GB of results here for the next run.", rich_help_panel=_PANEL),
]
