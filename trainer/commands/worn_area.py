"""`trainer worn-area`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from edge_agent.errors import InputError


def worn_area(
    pictures: Annotated[
        Path,
        Argument(help="A folder with RUN/STROKE/EDGE.tif, or a table with the columns run,stroke,edge,file."),
    ],
    out: Annotated[Path, Option(help="A new or empty folder, for inspections.csv and the overlays.")],
    worn: Annotated[
        Literal["brighter", "darker"] | None,
        Option(help="How worn surface looks. If left out, it is the grey level whose area grows."),
    ] = None,
    roi: Annotated[
        str | None,
        Option(metavar="X,Y,WIDTH,HEIGHT", help="The region to measure, in pixels. A data bar is left out."),
    ] = None,
) -> None:
    """Measure the worn share of punch edges in SEM pictures, as inspections for `trainer fit`."""
    from rich.console import Console
    from rich.progress import track

    from trainer.region import parse_region
    from trainer.worn_area import report, survey
    from trainer.worn_area.pictures import find_pictures

    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} exists and is not an empty folder. Choose another --out.")
    region, console = parse_region(roi) if roi else None, Console(stderr=True)
    measuring = track(find_pictures(pictures), "Measuring", console=console, transient=True)
    readings = [survey.look_at(picture, region) for picture in measuring]
    worn = worn or survey.worn_shade(readings)
    readings = survey.judge(readings, worn)
    means = survey.inspection_means(readings)
    measured = sum(pct is not None for pct in means.values())
    try:
        out.mkdir(parents=True, exist_ok=True)
        report.write_edges(out, readings)
        if measured:
            report.write_inspections(out, means)
        for number, reading in enumerate(track(readings, "Drawing", console=console, transient=True), 1):
            report.write_overlay(out, number, reading, worn)
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror}.") from error

    for reading in readings:
        if reading.why_not:
            print(f"No number for {reading.picture.path}: {reading.why_not}.")
    for (run, station, stroke), pct in means.items():
        result = "left out, as not every edge has a number" if pct is None else f"{pct:.1f} % worn"
        print(f"{f'{run} {station}'.strip()}, stroke {stroke}: {result}")
    if not measured:
        raise InputError(f"No inspection could be measured. {out / 'edges.csv'} says why for each picture.")
    shade = f"Worn surface was taken to be {worn}. " if worn else ""
    print(f"{shade}Check {out / 'overlays'} by eye before you use {out / 'inspections.csv'}.")
