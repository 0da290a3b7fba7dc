"""`trainer simulate`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from edge_agent.errors import InputError


def simulate(
    out: Annotated[Path, Option(help="A new or empty folder.")],
    process: Annotated[Literal["fine", "shear"], Option(help="Fine-blanking or shear-blanking.")] = "fine",
    lives: Annotated[int, Option(min=1, max=1000, help="Tool lives to write.")] = 4,
    strokes: Annotated[
        int, Option(min=300, max=1_000_000, help="The usual life. Each one differs by about 20 %.")
    ] = 3000,
    layout: Annotated[Literal["rows", "stream"], Option(help="One stroke a row, or continuous.")] = "rows",
    keep_every: Annotated[int, Option(min=1, help="Keep one stroke in this many.")] = 1,
    stations: Annotated[int, Option(min=1, max=8, help="Punches, each with its own channel.")] = 1,
    wear_rate: Annotated[float, Option(min=0, max=10, help="2 halves the life; 0 is no wear.")] = 1.0,
    inspections: Annotated[int, Option(min=0, max=1000, help="Inspections a life.")] = 5,
    sample_rate: Annotated[float | None, Option(help="In Hz. Usually 1,000 (fine), 10,000 (shear).")] = None,
    strokes_per_minute: Annotated[float | None, Option(help="Usually 50 (fine), 200 (shear).")] = None,
    cam: Annotated[bool, Option("--cam", help="Add a cam channel to a stream.")] = False,
    fault_rate: Annotated[
        float, Option(min=0, max=1, help="Share of strokes with a double sheet, a slug or no strip.")
    ] = 0.0,
    without: Annotated[
        list[str] | None, Option(help="A disturbance to switch off, such as coil_changes. Repeatable.")
    ] = None,
    seed: Annotated[int, Option(min=0, help="Another seed gives other lives of the same tool.")] = 0,
) -> None:
    """Write simulated tool lives, with inspections, as a data folder for `trainer fit`."""
    from pydantic import ValidationError
    from rich.console import Console
    from rich.progress import Progress

    from edge_agent.simulator import Disturbances, PressSettings
    from trainer.simulate import Order, write_lives

    switched_off = {name.lower().replace("-", "_"): False for name in without or ()}
    if unknown := switched_off.keys() - Disturbances.model_fields.keys():
        known = ", ".join(Disturbances.model_fields)
        raise InputError(f"There is no disturbance {min(unknown)!r}. There are: {known}.")
    try:
        settings = PressSettings(
            process=process,
            life_strokes=strokes,
            wear_rate=wear_rate,
            stations=stations,
            sample_rate_hz=sample_rate,
            strokes_per_minute=strokes_per_minute,
            cam=cam,
            fault_rate=fault_rate,
            disturbances=Disturbances(**switched_off),
        )
    except ValidationError as error:
        fault = error.errors()[0]
        reason = " ".join([*map(str, fault["loc"]), fault["msg"].removeprefix("Value error, ")])
        raise InputError(f"This press cannot be simulated: {reason}.") from error

    order = Order(settings, lives, layout, keep_every, inspections, seed)
    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Simulating", total=None)
        try:
            lengths = write_lives(
                out, order, lambda done, total: bar.update(task, completed=done, total=total)
            )
        except OSError as error:
            raise InputError(f"{out} cannot be written: {error.strerror}.") from error
    print(f"Wrote simulated lives of {', '.join(map(str, lengths))} strokes to {out}.")


def simulate_parts(
    out: Annotated[Path, Option(help="A new or empty folder.")],
    parts: Annotated[int, Option(min=1, help="Parts of each radius, or of each life.")] = 30,
    views: Annotated[int, Option(min=1, max=4, help="Photos of each part, a quarter turn apart.")] = 4,
    lives: Annotated[
        int | None, Option(min=1, max=1000, help="Follow this many tool lives, in place of the 16 radii.")
    ] = None,
    size: Annotated[int, Option(min=32, max=4096, help="A picture's side, in pixels.")] = 224,
    seed: Annotated[int, Option(min=0, help="Another seed gives other parts.")] = 0,
) -> None:
    """Write rendered photos of blanked parts, as a data folder for `trainer fit-images`."""
    from rich.console import Console
    from rich.progress import track

    from trainer.simulate_parts import PartsOrder, write_parts

    order = PartsOrder(parts, views, lives, size, seed)
    files = write_parts(out, order)
    try:
        for _ in track(files, "Rendering", order.pictures, console=Console(stderr=True), transient=True):
            pass
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror}.") from error
    print(f"Wrote {order.pictures:,} simulated photos to {out}.")
