"""The same trainings many times over, and whether one network is better: the paper's Tables 4 to 6."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass

import numpy as np
from scipy import stats

from trainer.images import plots
from trainer.images.method.bench import Bench, Table, error_cell, per_cent
from trainer.images.options import Recipe

SIGNIFICANCE = 0.01


@dataclass(frozen=True)
class Summary:
    mean: float
    median: float
    deviation: float
    reach_95: float  # of the mean's confidence interval, to either side
    lowest: float
    highest: float


@dataclass(frozen=True)
class Welch:
    degrees_of_freedom: float
    t: float
    t_critical: float
    p: float


def summarize(accuracies: Sequence[float]) -> Summary:
    count, deviation = len(accuracies), float(np.std(accuracies, ddof=1))
    reach = float(stats.t.ppf(0.975, count - 1)) * deviation / math.sqrt(count)
    mean, median = float(np.mean(accuracies)), float(np.median(accuracies))
    return Summary(mean, median, deviation, reach, min(accuracies), max(accuracies))


def welch(first: Sequence[float], second: Sequence[float]) -> Welch | None:
    """One-tailed, against "the first is no better". None where neither varies from run to run."""
    if not np.ptp(first) and not np.ptp(second):
        return None
    with warnings.catch_warnings(action="ignore"):  # of lost precision, where one of them does not vary
        test = stats.ttest_ind(first, second, equal_var=False, alternative="greater")
    critical = stats.t.ppf(1 - SIGNIFICANCE, test.df)
    return Welch(float(test.df), float(test.statistic), float(critical), float(test.pvalue))


def repeat(bench: Bench, recipes: Sequence[Recipe], runs: int) -> None:
    """All runs share one split, and differ in their start, order and augmentation."""
    outcomes = bench.run(
        [each.but(seed=each.seed + run) for each in recipes for run in range(runs)], "Training"
    )
    by_name = {each.network: outcomes[i * runs : (i + 1) * runs] for i, each in enumerate(recipes)}
    accuracies = {name: [run.accuracy for run in each] for name, each in by_name.items()}
    summaries = {name: summarize(each) for name, each in accuracies.items()}
    confusions = {
        name: np.sum([run.confusion for run in each], axis=0).tolist() for name, each in by_name.items()
    }
    first, *others = by_name
    tests = {other: welch(accuracies[first], accuracies[other]) for other in others}

    columns = ("Network", "Mean", "Median", "Deviation", "95 % interval ±", "Lowest", "Highest", "Mean error")
    rows = [
        (recipe.describe(), *map(per_cent, astuple(summaries[name])), error_cell(bench.photos, by_name[name]))
        for recipe, name in zip(recipes, by_name, strict=True)
    ]
    tables = [Table(f"Test accuracy over {runs} runs", columns, rows)]
    if tested := [(name, *(f"{n:.3g}" for n in astuple(test))) for name, test in tests.items() if test]:
        columns_of_test = (f"{first} against", "Degrees of freedom", "t", "Critical t", "p")
        tables.append(Table("Welch's one-tailed test", columns_of_test, tested))
    charts = {"Accuracy": plots.accuracies(accuracies)} | {
        f"{name}: all runs, in % of each label": plots.confusion(
            each, bench.photos.labels.names, in_per_cent=True
        )
        for name, each in confusions.items()
    }
    verdict = " ".join(_verdict(first, other, test) for other, test in tests.items())
    bench.report(
        "Repeated runs",
        verdict or f"{first} has a mean accuracy of {per_cent(summaries[first].mean)}.",
        tables,
        charts,
        accuracies=accuracies,
        summaries={name: asdict(each) for name, each in summaries.items()},
        confusion=confusions,
        welch={name: test and asdict(test) for name, test in tests.items()},
    )


def _verdict(first: str, other: str, test: Welch | None) -> str:
    if test is None:
        return f"Neither {first} nor {other} varies from run to run, so Welch's test does not apply."
    shown = "is" if test.p < SIGNIFICANCE else "is not shown to be"
    return f"{first} {shown} better than {other} on this split (p = {test.p:.2g}, against {SIGNIFICANCE})."
