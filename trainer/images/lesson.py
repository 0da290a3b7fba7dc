"""All that a training needs of a data set. It travels to other processes, so it names no file."""

from dataclasses import dataclass

from edge_agent.types import Floats, Pixels
from trainer.images.labels import Labels
from trainer.images.split import Split


@dataclass(frozen=True)
class Lesson:
    crops: Pixels
    labels: Labels
    truth: Floats
    split: Split
