"""`edge-agent demo`."""

from typing import Annotated

import typer


def demo(
    broker: Annotated[
        str | None, typer.Option(metavar="URL", help="Another broker, such as mqtt://127.0.0.1:1883.")
    ] = None,
    process: Annotated[str, typer.Option(metavar="fine|shear", help="Fine or shear blanking.")] = "fine",
    seconds: Annotated[float, typer.Option(min=1, max=86_400, help="About how long the life takes.")] = 60.0,
    strokes: Annotated[int | None, typer.Option(min=10, help="End after this many strokes.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives another tool life.")] = 2027,
) -> None:
    """Watch a simulated tool wear out, through the real agent."""
    from edge_agent.demo.show import show

    show(broker, process, seconds, strokes, seed)
