"""The choices of `trainer fit-images`. A run keeps those that made it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

DEFAULT_NETWORK = "mobilenet-v2"
PAPER_MOBILENET = "mobilenet"
PAPER_CNN = "paper-cnn"
RANDOM_START = "none"


@dataclass(frozen=True)
class PhotoReading:
    """How DATA is to be understood."""

    region: tuple[int, int, int, int] | None = None
    unit: str | None = None  # of labels that name none; "none" makes them plain class names
    quantity: str | None = None
    tool: str | None = None  # whose recordings
    station: str | None = None


@dataclass(frozen=True)
class Sharing:
    """Where many trainings are done."""

    jobs: int
    cluster: str | None
    cache: Path | None


@dataclass(frozen=True)
class Recipe:
    """A network, and how it is trained."""

    network: str
    weights: str | None  # a file, a folder or RANDOM_START; None for the network's ImageNet weights
    size_px: int
    learning_rate: float
    trained_layers: int | None  # counted from the output; None for all
    dense_layers: int = 0
    dense_units: int = 512
    batch_norm: bool = True  # after each dense layer
    dropout: float = 0.0
    l2: float = 0.0
    filters: tuple[int, ...] = (32, 64, 64, 128, 256, 256, 256)  # of each convolution of PAPER_CNN
    epochs: int | None = None  # None: by the number of pictures
    patience: int = 30  # epochs without a better validation loss
    seed: int = 0

    @property
    def pretrained(self) -> bool:
        return self.network != PAPER_CNN and self.weights != RANDOM_START

    def but(self, **given: Any) -> "Recipe":
        """With what the user gave. None leaves a field as it is."""
        return replace(self, **{name: value for name, value in given.items() if value is not None})

    def describe(self) -> str:
        weights = f"the weights in {Path(self.weights).name}" if self.weights else "ImageNet weights"
        return f"{self.network} at {self.size_px} px, from {weights if self.pretrained else 'a random start'}"


def usual_recipe(network: str, weights: str | None) -> Recipe:
    """For the paper's two networks, its Tables 2 and 3."""
    if network == PAPER_CNN:
        return Recipe(network, weights, 128, 1e-3, None, dense_layers=3, l2=0.01)
    if weights == RANDOM_START:
        return Recipe(network, weights, 128 if network == DEFAULT_NETWORK else 224, 1e-3, None)
    if network == DEFAULT_NETWORK:
        return Recipe(network, weights, 128, 4e-4, 102, patience=10)  # from the stage of 64 channels on
    return Recipe(network, weights, 224, 1e-4, 24)
