"""The export of each kind of run, as the user follows it."""

from pathlib import Path

from edge_agent.bundle.manifest import ForcePart, VisionPart
from edge_agent.errors import InputError
from trainer.export import choose
from trainer.export.bundle import Part
from trainer.images.run import ImageRun
from trainer.run import Run


def export_force(run: Run) -> Part[ForcePart]:
    count = choose.check_features(run)
    print(f"The {count} features in use agree with TSFEL." if count else "The model uses no TSFEL feature.")
    print(
        f"Replaying {sum(map(len, run.lives)):,} training strokes. Error is of the float wear curve's range."
    )
    print(f"{'Quantization':<14}{'Model size':>12}{'Error':>10}{'Latency a stroke':>19}")
    for trial in choose.trials(run):
        print(
            f"{trial.part.quantization:<14}{trial.part.size:>10,} B{100 * trial.error:>8.2f} "
            f"%{1000 * trial.stroke_s:>16.2f} ms"
        )
    if not trial.passed:
        raise InputError(
            f"No quantization stays within {100 * choose.MAX_ERROR:g} % of the float model. "
            "Nothing was written."
        )
    return trial.part


def export_vision(run: ImageRun, folder: Path) -> Part[VisionPart]:
    from trainer.export.vision import trials

    measure = "100 % less the mean error over the range" if run.labels.continuous else "accuracy"
    count = len(run.validation.truth) + len(run.test.truth)
    print(f"Measuring {measure} on {count:,} held-out {'simulated ' * run.simulated}pictures.")
    print(
        f"{'Calibrated on':<14}{'Model size':>13}{'Float':>11}{'int8':>11}{'Latency a picture':>20}",
        flush=True,
    )
    for trial in trials(run, folder):
        print(
            f"{trial.calibration_pictures:>4} pictures {trial.part.size:>11,} B"
            f"{100 * trial.float_result:>9.2f} %{100 * trial.int8_result:>9.2f} %"
            f"{1000 * trial.picture_s:>17.2f} ms",
            flush=True,
        )
    if not trial.passed:
        raise InputError(
            f"int8 loses more than {100 * trial.allowed_loss:.2g} points, so nothing was written. A model "
            "that is surer of its answers loses less: train on more pictures, or with another --seed."
        )
    print(f"int8 on the test pictures: {trial.test.describe(run.labels)}.")
    return trial.part
