"""The trainer against the papers' own pipeline: python -m benchmarks.training [pca] [autoencoder] [auto]

Times are by the clock, and both sides have every core. `trainer fit` runs as the real command, without a
cache, and includes its validation and its report. `auto` needs PRESSWEAR_DATA for its first rows.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import joblib
import numpy as np
from joblib.externals.loky import get_reusable_executor
from threadpoolctl import threadpool_limits

from benchmarks import papers_stack, table
from benchmarks.table import Row
from edge_agent import features
from edge_agent.simulator import Life, PressSettings
from trainer.force.autoencoder import Autoencoder
from trainer.quiet_tensorflow import import_tensorflow, quiet
from trainer.simulate import Order, write_lives

LIVES = 4
SAMPLED_STROKES = 200  # on which the baseline's features are timed


def seconds(job: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


def python(*arguments: object) -> None:
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)


def fit_seconds(data: Path, *options: object) -> float:
    with tempfile.TemporaryDirectory() as out:
        return seconds(python, Path(sys.executable).with_name("trainer"), "fit", data, "--out", out, *options)


def fine_blanking(strokes_a_life: int, samples: int | None = None) -> PressSettings:
    usual = PressSettings(life_strokes=strokes_a_life, run_strokes=strokes_a_life)
    if samples is None:
        return usual
    settings = usual
    for _ in range(2):  # the first length was rounded
        life = Life(settings, 0)
        rate_hz = life.signal.sample_rate_hz * samples / life.row_samples
        settings = usual.model_copy(update={"sample_rate_hz": rate_hz})
    return settings


@contextmanager
def simulated(settings: PressSettings, lives: int = LIVES) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        write_lives(Path(folder), Order(settings, lives))
        yield Path(folder)


def pca() -> Iterator[Row]:
    for strokes_a_life, samples in ((300, 1_200), (3_000, 12_000)):
        settings = fine_blanking(strokes_a_life, samples)
        with simulated(settings) as data:
            ours_s = fit_seconds(data, "--method", "pca")
            lives = [np.load(file, mmap_mode="r") for file in sorted(data.glob("*.npy"))]
            count = sum(map(len, lives))
            sample = np.concatenate([life[:: count // SAMPLED_STROKES] for life in lives]).astype(float)
        rate_hz = Life(settings, 0).signal.sample_rate_hz
        cuts = papers_stack.find_cuts(papers_stack.correct_drift(sample.mean(axis=0)))
        fixed_s, stroke_s = baseline_fit_seconds(sample, cuts, rate_hz, strokes_a_life)
        theirs_s = fixed_s + count * stroke_s
        yield Row(
            f"`trainer fit --method pca`, {count:,} simulated strokes of {sample.shape[1]:,} samples; every "
            "stroke, five segments of its loaded part, the 138 sound features",
            f"{ours_s:.1f} s",
            f"{theirs_s:.0f} s, scaled: {fixed_s:.1f} s once, and {1e3 * stroke_s:.1f} ms a stroke as timed "
            f"on {len(sample)}",
            theirs_s / ours_s,
        )
        yield same_features(sample[::5], cuts, rate_hz)


def baseline_fit_seconds(
    sample: np.ndarray, cuts: np.ndarray, rate_hz: float, strokes_a_life: int
) -> tuple[float, float]:
    """What does not scale from the sample (starting up, and the PCA at full size), and a stroke's share."""
    jobs = joblib.cpu_count()
    fixed_s = seconds(python, "-c", "import benchmarks.papers_stack")
    fixed_s += seconds(papers_stack.all_features, sample[: 2 * jobs], cuts, rate_hz, jobs)
    start = time.perf_counter()
    found = papers_stack.all_features(sample, cuts, rate_hz, jobs)
    stroke_s = (time.perf_counter() - start) / len(sample)
    get_reusable_executor().shutdown()
    life, wear = np.resize(found, (strokes_a_life, *found.shape[1:])), np.linspace(0, 1, strokes_a_life)
    fixed_s += seconds(papers_stack.fit_features, [life] * LIVES, [wear] * LIVES, cuts, rate_hz)
    return fixed_s - 2 * jobs * stroke_s, stroke_s


def same_features(sample: np.ndarray, cuts: np.ndarray, rate_hz: float) -> Row:
    def ours() -> None:
        curves = np.array([papers_stack.correct_drift(each) for each in sample])
        for each in (curves, *np.split(curves, np.round(cuts * curves.shape[1]).astype(int), axis=1)):
            features.compute(each, rate_hz, features.feature_keys("combined", each.shape[1]))

    with threadpool_limits(1):
        ours()
        papers_stack.all_features(sample[:1], cuts, rate_hz)
        ours_s, theirs_s = seconds(ours), seconds(papers_stack.all_features, sample, cuts, rate_hz)
    return Row(
        "Like for like on one core: all 156 features of the baseline's own five segments, a stroke",
        f"{1e3 * ours_s / len(sample):.2f} ms",
        f"{1e3 * theirs_s / len(sample):.0f} ms",
        theirs_s / ours_s,
    )


def autoencoder() -> Iterator[Row]:
    """Both get the same strokes and first weights. Building and compiling are timed, importing is not."""
    import_tensorflow()
    for strokes_a_life, epochs in ((300, 300), (3_000, 100)):
        with simulated(fine_blanking(strokes_a_life)) as data:
            rows = np.concatenate([np.load(file) for file in sorted(data.glob("*.npy"))])
        curves = np.array([papers_stack.correct_drift(each) for each in rows])
        curves -= curves.mean(axis=0)
        yield from autoencoder_rows((curves / np.abs(curves).max()).astype(np.float32), epochs)


def autoencoder_rows(inputs: np.ndarray, epochs: int) -> Iterator[Row]:
    def loss(model: Callable[[np.ndarray], np.ndarray]) -> float:
        return float(np.mean(np.square(model(inputs) - inputs)))

    start, random = time.perf_counter(), np.random.default_rng([0, 0])
    network = Autoencoder(inputs.shape[1])
    network.start_afresh(random)
    times_s, losses = [time.perf_counter() - start], [np.inf]

    start = time.perf_counter()
    with quiet():
        theirs = papers_stack.fit_autoencoder(inputs, network.model.get_weights(), epochs)
    theirs_s, aim = time.perf_counter() - start, loss(theirs)

    training = network.epochs(inputs, random)
    while len(losses) <= epochs or (min(losses) > aim and len(losses) <= 4 * epochs):
        times_s.append(times_s[-1] + seconds(next, training))
        losses.append(loss(network.model) if len(losses) % 5 == 0 else np.inf)
    what = f"The autoencoder on {len(inputs):,} simulated strokes of {inputs.shape[1]} samples"
    baseline = f"{theirs_s:.1f} s, {epochs} epochs, loss {aim:.3g}"
    if reached := next((epoch for epoch, each in enumerate(losses) if each <= aim), None):
        ours = f"{times_s[reached]:.1f} s, {reached} epochs"
        yield Row(f"{what}, to the same loss", ours, baseline, theirs_s / times_s[reached])
    else:
        yield Row(f"{what}, to the same loss", f"not in {len(losses) - 1} epochs", baseline)
    ours = f"{times_s[epochs]:.1f} s, loss {losses[epochs]:.3g}"
    yield Row("The same number of epochs", ours, baseline, theirs_s / times_s[epochs])


def auto() -> Iterator[Row]:
    if root := os.environ.get("PRESSWEAR_DATA"):
        for process, rate_hz in (("fine", 1_000), ("shear", 10_000)):
            data = Path(root, "synthetic-lives", process, "train")
            taken_s = fit_seconds(data, "--layout", "rows", "--sample-rate", rate_hz)
            yield Row(f"`trainer fit` on the synthetic {process}-blanking lives", f"{taken_s:.1f} s")
    usual_s = None
    for lives, strokes, remark in ((LIVES, 3_000, ""), (LIVES, 30_000, ", thinned as read"), (40, 3_000, "")):
        with simulated(fine_blanking(strokes), lives) as data:
            taken_s = fit_seconds(data)
        growth = f", {taken_s / usual_s:.1f} times as long" if usual_s else ""
        yield Row(
            f"`trainer fit` on {lives} simulated lives of {strokes:,} strokes{remark}",
            f"{taken_s:.1f} s{growth}",
        )
        usual_s = usual_s or taken_s


if __name__ == "__main__":
    table.main({"pca": pca, "autoencoder": autoencoder, "auto": auto}, __doc__)
