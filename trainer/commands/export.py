"""`trainer export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edge_agent.errors import InputError


def export(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="From `trainer fit`.")],
    out: Annotated[Path, Option(metavar="BUNDLE", help="The folder for the bundle.")],
) -> None:
    """Quantize a run, check it in the agent's own pipeline, and write the bundle."""
    from edge_agent.bundle.manifest import MANIFEST
    from trainer.export.choose import MAX_ERROR, check_features, trials
    from trainer.output import check_folder, write_folder
    from trainer.run import load_run

    check_folder(out, MANIFEST)
    run, *others = map(load_run, runs)
    if others:
        raise InputError(
            f"A bundle holds one force model, and these are {len(runs)} force runs. Export each alone."
        )
    count = check_features(run)
    print(f"The {count} features in use agree with TSFEL." if count else "The model uses no TSFEL feature.")
    print(
        f"Replaying {sum(map(len, run.lives)):,} training strokes. Error is of the float wear curve's range."
    )
    print(f"{'Quantization':<14}{'Model size':>12}{'Error':>10}{'Latency a stroke':>19}")
    for trial in trials(run):
        size = sum(len(content) for name, content in trial.files.items() if name.endswith(".tflite"))
        print(
            f"{trial.quantization:<14}{size:>10,} B{100 * trial.error:>8.2f} "
            f"%{1000 * trial.stroke_s:>16.2f} ms"
        )
    if not trial.passed:
        raise InputError(
            f"No quantization stays within {100 * MAX_ERROR:g} % of the float model. Nothing was written."
        )
    write_folder(out, trial.files)
    print(
        f"Wrote the bundle {trial.id} ({trial.quantization}, "
        f"{sum(map(len, trial.files.values())):,} B) to {out}."
    )
    if run.model.signal.simulated:
        print("It was trained on simulated data, and gives no wear value for a real press.")
