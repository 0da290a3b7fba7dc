"""`trainer fit`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from trainer.commands.reading import Cam, Channels, Data, Layout, SampleRate, Stations, Tool, Unit
from trainer.commands.workers import CacheFolder, Cluster, Jobs

_PAPER = "For pca and ae"


def fit(
    data: Data,
    out: Annotated[Path, Option(metavar="RUN", help="The folder for the run and its report.")],
    sample_rate: SampleRate = None,
    layout: Layout = None,
    method: Annotated[
        Literal["auto", "pca", "ae"], Option(help="auto chooses by leave-one-life-out error.")
    ] = "auto",
    wear_limit: Annotated[
        float | None,
        Option(help="In the inspections' unit. By default, the wear at which these lives ended."),
    ] = None,
    new_wear: Annotated[
        float | None, Option(help="The wear of a freshly ground tool, where no inspection shows it.")
    ] = None,
    channel: Channels = None,
    cam: Cam = None,
    unit: Unit = None,
    tool: Tool = None,
    station: Stations = None,
    seed: Annotated[int, Option(min=0, help="For the autoencoder; nothing else is random.")] = 0,
    estimator: Annotated[
        Literal["distance", "change", "variance", "combined"], Option(rich_help_panel=_PAPER)
    ] = "combined",
    template: Annotated[
        Literal["statistical", "temporal", "spectral", "combined"],
        Option(help="The TSFEL features for PCA.", rich_help_panel=_PAPER),
    ] = "combined",
    segment: Annotated[
        str | None,
        Option(
            help="whole, or a phase. By default the best for pca, and whole for ae.",
            rich_help_panel=_PAPER,
        ),
    ] = None,
    components: Annotated[int, Option(min=1, max=60, help="Of the PCA.", rich_help_panel=_PAPER)] = 2,
    epochs: Annotated[int, Option(min=1, help="Of the autoencoder.", rich_help_panel=_PAPER)] = 300,
    jobs: Jobs = None,
    cluster: Cluster = None,
    cache: CacheFolder = None,
) -> None:
    """Fit a wear model to recorded tool lives, and report how well it does."""
    from edge_agent.bundle.manifest import RUN_FILE
    from trainer import fit as fitting
    from trainer.data import load_data
    from trainer.options import FitOptions
    from trainer.output import check_folder, write_folder
    from trainer.parallel import open_workers
    from trainer.reading import Reading
    from trainer.report.figures import figures
    from trainer.report.page import REPORT_PAGE, report_files
    from trainer.report.terminal import print_figures
    from trainer.run import run_files

    check_folder(out, RUN_FILE)
    options = FitOptions(
        method,
        wear_limit,
        new_wear,
        tuple(station or ()),
        seed,
        estimator,
        template,
        segment,
        components,
        epochs,
    )
    with open_workers(jobs, cluster, cache) as workers:
        lives = load_data(data, Reading(sample_rate, layout, channel or (), cam, unit, tool))
        run, scores = fitting.fit(lives, options, workers)
    report = figures(data.resolve().name, lives.signal, scores)
    write_folder(out, report_files(report, scores) | run_files(run))
    print_figures(report)
    print(f"Wrote {out / REPORT_PAGE}. Next: trainer export {out} --out BUNDLE")
