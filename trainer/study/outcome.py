"""One space of the grid under both scorings: the piece of a study that is shared out and cached."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from edge_agent.plain import Array
from edge_agent.wear.estimators import Estimator
from trainer.force.blocks import Split, folds
from trainer.force.paper import plain_estimators
from trainer.force.views import Described
from trainer.stations import StationLife
from trainer.study import scoring
from trainer.study.grid import Grid
from trainer.study.reductions import NoEmbedding, embed_alone, embed_by_others
from trainer.study.scoring import Curve
from trainer.study.structure import HandMade, Structure, structure_of

MOST_FOLDS = 10


@dataclass
class Scored:
    """One space under one scoring, by the life's position."""

    curves: dict[int, dict[Estimator, Curve]] = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)


@dataclass
class Outcome:
    """All that was found of one space."""

    points: dict[int, Array] = field(default_factory=dict)  # fitted on that life alone
    structure: dict[int, Structure] = field(default_factory=dict)  # PCA only
    paper: Scored = field(default_factory=Scored)
    causal: Scored = field(default_factory=Scored)


def outcome_of(
    method: str, described: Described, lives: Sequence[StationLife], hand_made: Sequence[HandMade], grid: Grid
) -> Outcome:
    outcome = Outcome()
    _score_alone(outcome, method, described, lives, grid)
    _score_causally(outcome.causal, method, described, lives, grid)
    for i in outcome.points if hand_made else ():
        outcome.structure[i] = structure_of(described, i, hand_made[i].values)
    return outcome


def causal_splits(lives: Sequence[StationLife]) -> list[Split]:
    """The inspected lives that give the scale, and those that are scored."""
    inspected = [i for i, life in enumerate(lives) if life.counts_from_new]
    return [
        ([inspected[i] for i in kept], [inspected[i] for i in held_out])
        for kept, held_out in folds(len(inspected), MOST_FOLDS)
    ]


def _score_alone(
    outcome: Outcome, method: str, described: Described, lives: Sequence[StationLife], grid: Grid
) -> None:
    for i, life in enumerate(lives):
        try:
            outcome.points[i] = embed_alone(method, described, i, grid)
        except NoEmbedding as failure:
            outcome.paper.failures[i] = str(failure)
        else:
            outcome.paper.curves[i] = scoring.paper_curves(life, outcome.points[i], grid.estimators)


def _score_causally(
    scored: Scored, method: str, described: Described, lives: Sequence[StationLife], grid: Grid
) -> None:
    for kept, held_out in causal_splits(lives):
        try:
            points = embed_by_others(method, described, sorted({*range(len(lives))} - {*held_out}), grid)
        except NoEmbedding as failure:
            scored.failures |= dict.fromkeys(held_out, str(failure))
            continue
        plain = {i: plain_estimators(points[i], lives[i].numbers) for i in kept + held_out}
        others, others_plain = [lives[i] for i in kept], [plain[i] for i in kept]
        for i in held_out:
            scored.curves[i] = scoring.causal_curves(
                lives[i], plain[i], others, others_plain, grid.estimators
            )
