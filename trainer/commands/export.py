"""`trainer export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edge_agent.errors import InputError


def export(
    runs: Annotated[
        list[Path],
        Argument(metavar="RUN...", help="From `trainer fit`, `trainer fit-images`, or one of each."),
    ],
    out: Annotated[Path, Option(metavar="BUNDLE", help="The folder for the bundle.")],
) -> None:
    """Quantize runs, check them in the agent's own runtime, and write the bundle."""
    from edge_agent.bundle import load_bundle
    from edge_agent.bundle.manifest import IMAGE_RUN_FILE, MANIFEST
    from trainer.export.bundle import bundle_files
    from trainer.export.steps import export_force, export_vision
    from trainer.images.fit import WORK
    from trainer.images.run import load_image_run
    from trainer.output import check_folder, write_folder
    from trainer.run import load_run

    check_folder(out, MANIFEST)
    if unfinished := [run for run in runs if (run / WORK).is_dir() and not (run / IMAGE_RUN_FILE).exists()]:
        raise InputError(
            f"The run {unfinished[0]} is not finished. The same `trainer fit-images` resumes it."
        )
    image_runs = [run for run in runs if (run / IMAGE_RUN_FILE).exists()]
    force_runs = [load_run(run) for run in runs if run not in image_runs]
    for kind, given in (("force", force_runs), ("image", image_runs)):
        if len(given) > 1:
            raise InputError(
                f"A bundle holds one {kind} model, and these are {len(given)} {kind} runs. Export each alone."
            )
    image_run = load_image_run(image_runs[0]) if image_runs else None
    force = export_force(force_runs[0]) if force_runs else None
    vision = export_vision(image_run, image_runs[0]) if image_run else None
    files = bundle_files(force, vision)
    write_folder(out, files)
    kinds = ", ".join(part.quantization for part in (force, vision) if part)
    print(f"Wrote the bundle {load_bundle(out).id} ({kinds}, {sum(map(len, files.values())):,} B) to {out}.")
    if force and force.entry.model.signal.simulated:
        print("It was trained on simulated data, and gives no wear value for a real press.")
    if vision and vision.entry.model.simulated:
        print("It was trained on simulated parts, and gives no wear value for a real camera.")
