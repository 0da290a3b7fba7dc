"""Which backbone's features suit the pictures: the paper's Figure 7."""

from collections.abc import Sequence
from dataclasses import asdict

from trainer.images.method.bench import Bench, Table, error_cell, per_cent
from trainer.images.options import Recipe


def as_probe(recipe: Recipe) -> Recipe:
    """Only the output layer learns, so that all backbones are judged alike."""
    return recipe.but(trained_layers=1, learning_rate=3e-3) if recipe.pretrained else recipe


def compare(bench: Bench, recipes: Sequence[Recipe]) -> None:
    tried = sorted(
        zip(recipes, bench.run(recipes, "Training"), strict=True),
        key=lambda pair: (-pair[1].validation_accuracy, pair[1].validation_loss),
    )
    rows = [
        (
            recipe.describe(),
            f"{outcome.parameters:,}",
            per_cent(outcome.validation_accuracy),
            per_cent(outcome.accuracy),
            error_cell(bench.photos, [outcome]),
        )
        for recipe, outcome in tried
    ]
    table = Table("Accuracy", ("Network", "Parameters", "Validation", "Test", "Mean error"), rows)
    trials = [{"recipe": asdict(recipe), **asdict(outcome)} for recipe, outcome in tried]
    verdict = f"The best on the validation pictures is {tried[0][0].network}."
    bench.report("Backbones", verdict, [table], {}, trials=trials)
