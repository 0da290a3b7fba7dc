"""The state of a training after an epoch, from which it goes on after an interruption."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from edge_agent.plain import check_format
from edge_agent.types import Floats
from trainer.output import npz_bytes, write_folder

_FORMAT = 1


class Epoch(NamedTuple):
    loss: float
    validation_loss: float
    validation_accuracy: float


@dataclass(frozen=True)
class Checkpoint:
    file: Path  # named after the data and the recipe, so that no other training takes it up

    def save(self, state: list[Any], history: list[Epoch], best: list[Floats]) -> None:
        arrays = {"format": np.array(_FORMAT), "history": np.array(history)}
        arrays |= {f"state{number}": variable.numpy() for number, variable in enumerate(state)}
        arrays |= {f"best{number}": weights for number, weights in enumerate(best)}
        write_folder(self.file.parent, {self.file.name: npz_bytes(arrays)})

    def restore(self, state: list[Any]) -> tuple[list[Epoch], list[Floats]]:
        """Sets the variables, and gives the history and the best weights so far."""
        if not self.file.exists():
            return [], []
        with np.load(self.file, allow_pickle=False) as stored:
            check_format({"format": int(stored["format"])}, _FORMAT, str(self.file))
            for number, variable in enumerate(state):
                variable.assign(stored[f"state{number}"])
            best = [stored[name] for name in stored.files if name.startswith("best")]
            return [Epoch(*row) for row in stored["history"].tolist()], best
