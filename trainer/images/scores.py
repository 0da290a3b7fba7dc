"""How a vision model does on labelled pictures. A flagged picture counts as a wrong answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge_agent.types import Floats, Ints, Pixels, Sighting
from edge_agent.vision.model import Optics
from trainer.images.labels import Labels

_CONFIDENCE_EDGES = (0.5, 0.7, 0.9, 0.99)
_OF_A_GUESS = 0.75


@dataclass(frozen=True)
class Band:
    """The answers within one range of confidence."""

    pictures: int
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class WearError:
    """In the labels' unit, over the pictures that were not flagged."""

    mean_absolute: float
    root_mean_square: float
    in_interval: float  # the share of true values in the 90 % interval


@dataclass(frozen=True)
class Score:
    pictures: int
    right: int
    flagged: int
    confusion: list[list[int]]  # by true class, then by answer
    bands: list[Band]
    error: WearError | None
    beats_a_guess: bool  # clearly: a guess always gives the same answer

    @property
    def accuracy(self) -> float:
        return self.right / self.pictures

    def describe(self, labels: Labels) -> str:
        flagged = f", {self.flagged} flagged" * bool(self.flagged)
        right = "in the right bin" if labels.continuous else "right"
        text = f"{100 * self.accuracy:.2f} % {right} ({self.right:,} of {self.pictures:,}{flagged})"
        if self.error:
            text += f", mean error {self.error.mean_absolute:.3g} {labels.unit}"
            text += f", {100 * self.error.in_interval:.0f} % in the 90 % interval"
        return (
            text
            if self.beats_a_guess
            else f"{text}. That is hardly better than a guess, so do not rely on it"
        )


def sightings(
    optics: Optics, labels: Labels, pictures: Sequence[Pixels], logits: Floats, embeddings: Floats
) -> list[Sighting]:
    """What the agent would say, from outputs that are already computed."""
    words = (
        optics.flaw(picture) or optics.strangeness(picture, embedding)
        for picture, embedding in zip(pictures, embeddings, strict=True)
    )
    return [
        Sighting(quality=(word,)) if word else optics.readout.sighting(row[None], labels.names)
        for word, row in zip(words, logits, strict=True)
    ]


def confusion_matrix(classes: Ints, answers: Ints, count: int) -> list[list[int]]:
    cells: list[list[int]] = (
        np.bincount(classes * count + answers, minlength=count**2).reshape(count, -1).tolist()
    )
    return cells


def score(seen: Sequence[Sighting], truth: Floats, labels: Labels) -> Score:
    sound = [each for each in seen if not each.quality]
    truth = truth[[not each.quality for each in seen]]
    classes = labels.classes(truth)
    answers = np.array([labels.names.index(str(each.label)) for each in sound], int)
    right, confidence = answers == classes, np.array([each.confidence for each in sound], float)
    band = np.digitize(confidence, _CONFIDENCE_EDGES)
    bands = [
        Band(int(within.sum()), float(confidence[within].mean()), float(right[within].mean()))
        for within in (band == number for number in np.unique(band))
    ]
    error = None
    if labels.values and sound:
        value, low, high = np.array([(each.value, each.low, each.high) for each in sound], float).T
        miss = np.abs(value - truth)
        covered = np.mean((low <= truth) & (truth <= high))
        error = WearError(float(miss.mean()), float(np.sqrt(np.mean(miss**2))), float(covered))
    confusion = confusion_matrix(classes, answers, len(labels.names))
    if error:
        better = error.mean_absolute < _OF_A_GUESS * np.abs(truth - np.median(truth)).mean()
    else:
        better = (~right).sum() < _OF_A_GUESS * (len(sound) - np.bincount(classes).max(initial=0))
    return Score(len(seen), int(right.sum()), len(seen) - len(sound), confusion, bands, error, bool(better))
