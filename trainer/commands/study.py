"""`trainer study`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from trainer.commands.reading import Cam, Channels, Data, Layout, SampleRate, Stations, Tool, Unit
from trainer.commands.workers import CacheFolder, Cluster, Jobs


def _narrowing(choices: str) -> Any:
    return Option(
        metavar="NAME", help=choices, rich_help_panel="To narrow the grid (repeatable; all by default)"
    )


def study(
    data: Data,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the page and the table.")],
    sample_rate: SampleRate = None,
    layout: Layout = None,
    channel: Channels = None,
    cam: Cam = None,
    unit: Unit = None,
    tool: Tool = None,
    station: Stations = None,
    method: Annotated[list[str] | None, _narrowing("pca, umap or ae.")] = None,
    template: Annotated[list[str] | None, _narrowing("statistical, temporal, spectral or combined.")] = None,
    segment: Annotated[list[str] | None, _narrowing("whole, or a phase of this tool.")] = None,
    estimator: Annotated[list[str] | None, _narrowing("distance, change, variance or combined.")] = None,
    epochs: Annotated[int, Option(min=1, help="Of the autoencoder.")] = 300,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="For UMAP and the autoencoder.")] = 0,
    simulated: Annotated[
        bool, Option("--simulated", help="Label the results as simulated, where the files do not say it.")
    ] = False,
    jobs: Jobs = None,
    cluster: Cluster = None,
    cache: CacheFolder = None,
) -> None:
    """Compare every method of Niemietz et al. on recorded tool lives, by their scoring and a causal one."""
    from dataclasses import replace

    from trainer.data import load_data
    from trainer.output import check_folder, write_folder
    from trainer.parallel import open_workers
    from trainer.reading import Reading
    from trainer.stations import split_stations
    from trainer.study.files import STUDY_JSON, STUDY_PAGE, print_best, study_files
    from trainer.study.grid import ESTIMATORS, METHODS, TEMPLATES, Grid, narrowed
    from trainer.study.run import run_study
    from trainer.study.table import study_table

    check_folder(out, STUDY_JSON)
    grid = Grid(
        narrowed("method", METHODS, method),
        narrowed("template", TEMPLATES, template),
        tuple(segment or ()),
        narrowed("estimator", ESTIMATORS, estimator),
        seed,
        epochs,
    )
    with open_workers(jobs, cluster, cache) as workers:
        lives = load_data(data, Reading(sample_rate, layout, channel or (), cam, unit, tool))
        if simulated:
            lives = replace(lives, signal=replace(lives.signal, simulated=True))
        studies = run_study(lives, split_stations(lives, station or (), workers), grid, workers)
    table = study_table(data.resolve().name, lives, grid, studies)
    write_folder(out, study_files(table, studies))
    print_best(table)
    print(f"Wrote {out / STUDY_PAGE}, and its table as CSV and JSON.")
