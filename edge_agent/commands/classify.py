"""`edge-agent classify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from edge_agent.types import Floats, Sighting
    from edge_agent.vision.model import VisionModel


def classify(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...", help="Pictures, or folders of them.")],
    model: Annotated[Path, typer.Option(metavar="BUNDLE", help="A bundle with a vision model.")],
    same_part: Annotated[
        bool, typer.Option("--same-part", help="They are views of one part: give one answer.")
    ] = False,
) -> None:
    """Print each picture's label and confidence as JSON Lines."""
    import sys

    from edge_agent.bundle import load_vision
    from edge_agent.commands.guard import EXIT_BAD_INPUT
    from edge_agent.errors import InputError
    from edge_agent.vision.pictures import pictures_under, read_picture

    files = []
    for path in images:
        files += pictures_under(path) if path.is_dir() else [path]
    if not files:
        raise InputError(f"There is no picture in {', '.join(map(str, images))}.")
    vision = load_vision(model)
    if vision.spec.simulated:
        print("This model was trained on simulated parts, and says nothing of real ones.", file=sys.stderr)
    views: list[Floats | str] = []
    for file in files:
        try:
            views.append(vision.examine(read_picture(file)))
        except InputError as error:
            print(f"Error: {error}", file=sys.stderr)
            views.append("unreadable")
        if not same_part:
            _print_line(file, vision.conclude(views[-1:]), vision)
    flags = [view if isinstance(view, str) else None for view in views]
    if same_part:
        listed = [{"file": str(f), "quality": [w] if w else []} for f, w in zip(files, flags, strict=True)]
        _print_line(files[0], vision.conclude(views), vision, views=listed)
    if "unreadable" in flags:
        raise typer.Exit(EXIT_BAD_INPUT)


def _print_line(file: Path, seen: "Sighting", vision: "VisionModel", **more: object) -> None:
    import json

    line: dict[str, object] = {"file": str(file), "label": seen.label, "confidence": _short(seen.confidence)}
    if scale := vision.spec.scale:
        line |= {"value": _short(seen.value), "low": _short(seen.low), "high": _short(seen.high)}
        line |= {"unit": scale.unit, "quantity": scale.quantity}
    line |= {"quality": seen.quality, "model": vision.id, "simulated": vision.spec.simulated}
    print(json.dumps(line | more), flush=True)


def _short(number: float | None) -> float | None:
    return None if number is None else float(f"{number:.4g}")
