"""Bayesian search over the hyperparameters of the paper's Table 2."""

import shlex
from dataclasses import asdict, replace
from typing import Any

import optuna

from trainer.images.method.bench import Bench, Table, error_cell, per_cent
from trainer.images.method.trial import Outcome
from trainer.images.options import PAPER_CNN, Recipe

_ROUND = 4  # trials proposed together. It is fixed, so that the workers' number cannot change the search.
_RANDOM_TRIALS = 8
_TIE_BREAK = 1e-4  # of the loss, since many trials reach the same accuracy


def search(bench: Bench, usual: Recipe, count: int) -> None:
    """The first trial is the network's usual recipe, which the others have to beat."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=usual.seed, n_startup_trials=_RANDOM_TRIALS)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    tried: list[tuple[Recipe, Outcome]] = []
    while len(tried) < count:
        recipes, last = [] if tried else [usual], min(count, len(tried) + _ROUND)
        asked = [study.ask() for _ in range(len(tried) + len(recipes), last)]
        recipes += [_propose(trial, usual) for trial in asked]
        outcomes = bench.run(recipes, f"Trials {len(tried) + 1} to {last} of {count}")
        for trial, outcome in zip(asked, outcomes[len(recipes) - len(asked) :], strict=True):
            study.tell(trial, _merit(outcome))
        tried += zip(recipes, outcomes, strict=True)

    ranked = sorted(enumerate(tried, start=1), key=lambda each: -_merit(each[1][1]))
    rows = [
        (str(number), per_cent(outcome.validation_accuracy), _options(recipe, usual) or "the usual recipe")
        for number, (recipe, outcome) in ranked
    ]
    best, outcome = ranked[0][1]
    error = f" and a mean error of {error_cell(bench.photos, [outcome])}" * (outcome.mean_error is not None)
    verdict = (
        f"The best trial has {per_cent(outcome.accuracy)}{error} on the test pictures. Add to `trainer "
        f"fit-images --network {usual.network}`: {_options(best, usual) or 'nothing'}"
    )
    trials = [{"recipe": asdict(recipe), **asdict(each)} for recipe, each in tried]
    table = Table(usual.describe(), ("Trial", "Validation", "Options"), rows)
    bench.report("Hyperparameters", verdict, [table], {}, trials=trials, best=asdict(best))


def _merit(outcome: Outcome) -> float:
    return outcome.validation_accuracy - _TIE_BREAK * outcome.validation_loss


def _propose(trial: optuna.Trial, usual: Recipe) -> Recipe:
    chosen: dict[str, Any] = {
        "learning_rate": float(f"{trial.suggest_float('learning_rate', 1e-5, 3e-3, log=True):.2g}"),
        "dropout": trial.suggest_int("dropout_tenths", 0, 5) / 10,
        "dense_layers": trial.suggest_int("dense_layers", 0, 3),
    }
    if chosen["dense_layers"]:
        chosen["dense_units"] = 2 ** trial.suggest_int("dense_units_log2", 6, 10)
        chosen["batch_norm"] = trial.suggest_categorical("batch_norm", (True, False))
        chosen["l2"] = trial.suggest_categorical("l2", (0.0, 1e-4, 1e-3, 1e-2))
    if usual.network == PAPER_CNN:
        depth = trial.suggest_int("convolutions", 4, 8)
        chosen["filters"] = tuple(
            2 ** trial.suggest_int(f"filters{i}_log2", 4, min(8, 6 + i)) for i in range(depth)
        )
    elif usual.pretrained:
        chosen["trained_layers"] = trial.suggest_int("trained_layers", 8, 160, log=True)
    return replace(usual, **chosen)


def _options(recipe: Recipe, usual: Recipe) -> str:
    """As `trainer fit-images` takes them."""
    words = []
    for name, value in asdict(recipe).items():
        if value != getattr(usual, name):
            option = name.replace("_", "-")
            if isinstance(value, bool):
                words.append(f"--{option}" if value else f"--no-{option}")
            else:
                words += [f"--{option}", ",".join(map(str, value)) if name == "filters" else str(value)]
    return shlex.join(words)
