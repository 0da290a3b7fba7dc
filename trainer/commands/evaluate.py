"""`trainer evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from trainer.commands.reading import Cam, Channels, Data, Layout, SampleRate, Tool, Unit
from trainer.commands.workers import Cluster, Jobs


def evaluate(
    bundle: Annotated[Path, Argument(metavar="BUNDLE", help="From `trainer export`.")],
    data: Data,
    out: Annotated[Path, Option(help="The folder for the report.")],
    sample_rate: SampleRate = None,
    layout: Layout = None,
    channel: Channels = None,
    cam: Cam = None,
    unit: Unit = None,
    tool: Tool = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Score a bundle on new tool lives."""
    from edge_agent.bundle import load_force
    from edge_agent.bundle.manifest import RUN_FILE
    from trainer import evaluate as evaluation
    from trainer.data import load_data
    from trainer.output import check_folder, write_folder
    from trainer.parallel import open_workers
    from trainer.reading import Reading
    from trainer.report.figures import figures
    from trainer.report.page import REPORT_FIGURES, REPORT_PAGE, report_files
    from trainer.report.terminal import print_figures

    check_folder(out, REPORT_FIGURES, but_not=RUN_FILE)
    model = load_force(bundle)
    with open_workers(jobs, cluster, None) as workers:
        lives = load_data(data, Reading(sample_rate, layout, channel or (), cam, unit, tool))
        scores = evaluation.evaluate(model, lives, workers)
    report = figures(data.resolve().name, lives.signal, scores)
    write_folder(out, report_files(report, scores))
    print_figures(report)
    print(f"Wrote {out / REPORT_PAGE}.")
