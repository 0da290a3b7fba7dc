"""`trainer inspect`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from trainer.commands.reading import Cam, Channels, Layout, SampleRate, Unit


def inspect(
    file: Annotated[
        Path, Argument(metavar="FILE", help="A recording: a file, a folder of files or an index.")
    ],
    plot: Annotated[
        Path | None, Option(metavar="PNG", help="By default NAME-strokes.png in the current folder.")
    ] = None,
    sample_rate: SampleRate = None,
    layout: Layout = None,
    channel: Channels = None,
    cam: Cam = None,
    unit: Unit = None,
) -> None:
    """Say how a recording is understood, and plot it with the strokes that are found."""
    import sys

    from edge_agent.errors import InputError
    from edge_agent.readers import open_recording, run_name
    from edge_agent.readers.index import find_index
    from trainer.overview import plot as plotting
    from trainer.overview.gather import gather
    from trainer.overview.words import describe

    plot = plot or Path(f"{run_name(file)}-strokes.png")
    if plot.suffix.lower() != ".png":
        raise InputError(f"--plot names a file that ends in .png, unlike {plot}.")
    if plot.exists() and not plotting.is_own(plot):
        raise InputError(f"{plot} is there already, and is no earlier plot. Give another with --plot.")
    if file.is_dir() and any(file.glob("[Ii]nspections.*")) and not find_index(file):
        raise InputError(f"{file} is a data folder, with inspections. Name one recording in it.")
    recording = open_recording(
        file, sample_rate_hz=sample_rate, layout=layout, channels=channel or (), cam=cam, unit=unit
    )
    seen = gather(recording)
    for what, text in describe(recording, seen):
        line = f"{what + ':':13}{text}"
        print(line.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))
    plot.write_bytes(plotting.plot(recording, seen))
    print(f"Wrote {plot}.")
