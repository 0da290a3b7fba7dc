"""`trainer compare-backbones`, `trainer search-images` and `trainer repeat-images`."""

from pathlib import Path
from typing import Annotated, TypeAlias

from typer import Option

from edge_agent.errors import InputError
from trainer.commands import photo_options as shared
from trainer.commands.workers import CacheFolder, Cluster
from trainer.images.options import DEFAULT_NETWORK, PAPER_CNN, PAPER_MOBILENET, Recipe, Sharing, usual_recipe

_BACKBONES = [
    DEFAULT_NETWORK,
    PAPER_MOBILENET,
    "DenseNet121",
    "EfficientNetB0",
    "ResNet50",
    "VGG16",
    "Xception",
]

Out: TypeAlias = Annotated[
    Path, Option(metavar="DIR", help="For the report. An interrupted command resumes.")
]
Networks: TypeAlias = Annotated[
    list[str], Option("--network", metavar="NAME[=WEIGHTS]", help="As for fit-images. Repeat for several.")
]
Jobs: TypeAlias = Annotated[
    int, Option(min=1, max=256, help="Trainings at once, each on one core and with up to 3 GB.")
]


def compare_backbones(
    data: shared.Data,
    out: Out,
    networks: Networks = _BACKBONES,
    epochs: Annotated[int, Option(min=1, max=10_000)] = 5,
    size: shared.Size = None,
    region: shared.Region = None,
    unit: shared.Unit = None,
    tool: shared.Tool = None,
    station: shared.Station = None,
    seed: shared.Seed = 0,
    jobs: Jobs = 2,
    cluster: Cluster = None,
    cache: CacheFolder = None,
) -> None:
    """Train an output layer on each pretrained backbone, and rank them."""
    from trainer.images.method.bench import open_bench
    from trainer.images.method.compare import as_probe, compare

    recipes = [as_probe(each) for each in _recipes(networks, size, epochs, seed)]
    reading = shared.photo_reading(region, unit, tool, station)
    with open_bench(data, reading, recipes, out, Sharing(jobs, cluster, cache)) as bench:
        compare(bench, recipes)


def search_images(
    data: shared.Data,
    out: Out,
    network: shared.Network = DEFAULT_NETWORK,
    weights: shared.Weights = None,
    trials: Annotated[int, Option(min=1, max=10_000)] = 24,
    epochs: shared.Epochs = None,
    size: shared.Size = None,
    region: shared.Region = None,
    unit: shared.Unit = None,
    tool: shared.Tool = None,
    station: shared.Station = None,
    seed: shared.Seed = 0,
    jobs: Jobs = 2,
    cluster: Cluster = None,
    cache: CacheFolder = None,
) -> None:
    """Search for a vision model's hyperparameters by Bayesian optimization."""
    from trainer.images.method.bench import open_bench
    from trainer.images.method.search import search

    recipe = usual_recipe(network, weights).but(size_px=size, epochs=epochs, seed=seed)
    reading = shared.photo_reading(region, unit, tool, station)
    with open_bench(data, reading, [recipe], out, Sharing(jobs, cluster, cache)) as bench:
        search(bench, recipe, trials)


def repeat_images(
    data: shared.Data,
    out: Out,
    networks: Networks = [DEFAULT_NETWORK, PAPER_CNN],  # noqa: B006
    runs: Annotated[int, Option(min=2, max=1000, help="Of each network.")] = 10,
    epochs: shared.Epochs = None,
    size: shared.Size = None,
    region: shared.Region = None,
    unit: shared.Unit = None,
    tool: shared.Tool = None,
    station: shared.Station = None,
    seed: shared.Seed = 0,
    jobs: Jobs = 2,
    cluster: Cluster = None,
    cache: CacheFolder = None,
) -> None:
    """Train each network several times, and test whether the first is better than the others."""
    from trainer.images.method.bench import open_bench
    from trainer.images.method.repeat import repeat

    recipes = _recipes(networks, size, epochs, seed)
    reading = shared.photo_reading(region, unit, tool, station)
    with open_bench(data, reading, recipes, out, Sharing(jobs, cluster, cache)) as bench:
        repeat(bench, recipes, runs)


def _recipes(networks: list[str], size: int | None, epochs: int | None, seed: int) -> list[Recipe]:
    given = [each.partition("=") for each in networks]
    if len({name for name, _, _ in given}) < len(given):
        raise InputError("Give each --network once.")
    recipes = (usual_recipe(name, weights or None) for name, _, weights in given)
    return [recipe.but(size_px=size, epochs=epochs, seed=seed) for recipe in recipes]
