"""Which cells of the paper's grid a study runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar, get_args

from edge_agent.errors import InputError
from edge_agent.wear.estimators import Estimator
from trainer.options import FeatureTemplate

Name = TypeVar("Name", bound=str)

METHODS = ("pca", "umap", "ae")
TEMPLATES: tuple[FeatureTemplate, ...] = get_args(FeatureTemplate)
ESTIMATORS: tuple[Estimator, ...] = get_args(Estimator)
SIGNAL = "signal"  # in place of a template: the autoencoder reads the curve itself


class Space(NamedTuple):
    """One way to take a stroke to a point in the plane."""

    method: str
    template: str
    segment: str

    def __str__(self) -> str:
        return f"{self.method.upper()}, {self.template}, {self.segment}"


@dataclass(frozen=True)
class Grid:
    methods: tuple[str, ...] = METHODS
    templates: tuple[FeatureTemplate, ...] = TEMPLATES
    segments: tuple[str, ...] = ()  # none: the whole stroke and each phase that the tool has
    estimators: tuple[Estimator, ...] = ESTIMATORS
    seed: int = 0
    epochs: int = 300

    def spaces(self, segment: str) -> list[Space]:
        return [
            Space(method, template, segment)
            for method in self.methods
            for template in ((SIGNAL,) if method == "ae" else self.templates)
        ]


def narrowed(option: str, known: Sequence[Name], asked: Sequence[str] | None) -> tuple[Name, ...]:
    """Those of `known` that were asked for, in their usual order, or all of them."""
    wanted = {name.casefold().replace("-", "_") for name in asked or ()}
    if unknown := wanted.difference(known):
        raise InputError(f"There is no {option} {min(unknown)!r} here. --{option} can be {', '.join(known)}.")
    return tuple(name for name in known if name in wanted or not wanted)
