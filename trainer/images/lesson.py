"""All that a training needs of a data set."""

from dataclasses import dataclass

from edge_agent.types import Floats
from trainer.images.crops import Crops
from trainer.images.labels import Labels
from trainer.images.split import Split


@dataclass(frozen=True)
class Lesson:
    crops: Crops  # as an array, where it travels to another process
    labels: Labels
    truth: Floats
    split: Split
