"""The options that all commands on photos share."""

from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from typer import Argument, Option

from trainer.images.options import PhotoReading

Data: TypeAlias = Annotated[
    Path,
    Argument(metavar="DATA", help="One folder for each class, an index table, or the agent's recordings."),
]
Region: TypeAlias = Annotated[
    str | None, Option(metavar="X,Y,WIDTH,HEIGHT", help="Of interest, in pixels. By default, all.")
]
Unit: TypeAlias = Annotated[
    Literal["mm", "um", "pct", "none"] | None,
    Option(help="Of labels that are bare numbers. With none, they are plain class names."),
]
Tool: TypeAlias = Annotated[str | None, Option(help="Whose recordings, where there are several.")]
Station: TypeAlias = Annotated[str | None, Option(help="Which the recorded frames show, where that is open.")]
Network: TypeAlias = Annotated[
    str, Option(help="mobilenet-v2, the paper's mobilenet or paper-cnn, or one of keras.applications.")
]
Weights: TypeAlias = Annotated[
    str | None,
    Option(metavar="FILE|none", help="ImageNet weights, fetched by default. none starts at random."),
]
Size: TypeAlias = Annotated[
    int | None,
    Option(min=32, max=512, metavar="PX", help="Of the network's input. By default 128, or 224 for Keras's."),
]
Epochs: TypeAlias = Annotated[
    int | None, Option(min=1, max=10_000, help="At most. By default, by the number of pictures.")
]
Seed: TypeAlias = Annotated[int, Option(min=0, max=2**31 - 1, help="For the split and the training.")]


def photo_reading(
    region: str | None, unit: str | None, tool: str | None, station: str | None, quantity: str | None = None
) -> PhotoReading:
    from trainer.region import parse_region

    return PhotoReading(parse_region(region) if region else None, unit, quantity, tool, station)
