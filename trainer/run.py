"""A training run on disk: the float model, the options that made it, and strokes for export to replay."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from edge_agent.bundle.manifest import RUN_FILE
from edge_agent.plain import Array
from edge_agent.release import MADE_BY
from edge_agent.types import Stroke
from edge_agent.wear.model import ForceModel, ModelSpec
from trainer.force.dense import Dense, Fitted
from trainer.lives import DataSet, Life, thin
from trainer.options import FitOptions
from trainer.run_files import read_run, stored_run

RUN_FORMAT = 1
_REPLAYED_LIVES = 3
_REPLAYED_STROKES = 1024  # of each
_REPLAYED_BYTES = 16 * 2**20


@dataclass(frozen=True)
class KeptStroke:
    samples: Array
    elapsed: int


@dataclass(frozen=True)
class Run:
    made_by: str
    options: FitOptions
    model: ModelSpec
    networks: dict[str, Dense]  # by station
    lives: tuple[tuple[KeptStroke, ...], ...]

    def float_model(self) -> ForceModel:
        return ForceModel("float", self.model, self.networks)

    def strokes(self) -> list[list[Stroke]]:
        return [[Stroke(each.samples, 0.0, None, each.elapsed) for each in life] for life in self.lives]


def new_run(data: DataSet, options: FitOptions, stations: Sequence[Fitted]) -> Run:
    lives = sorted(data.lives, key=lambda life: not life.from_new)[:_REPLAYED_LIVES]
    calibration = stations[0].model.calibration
    half_life = round(calibration.growth.life_strokes / 2) if calibration else 0
    return Run(
        MADE_BY,
        options,
        ModelSpec(options.method, data.signal, tuple(each.model for each in stations)),
        {each.model.name: each.network for each in stations},
        tuple(_kept(life, 0 if life.from_new else half_life) for life in lives),
    )


def _kept(life: Life, unrecorded: int) -> tuple[KeptStroke, ...]:
    """Export replays from a regrind. After unrecorded strokes, the tracker takes the age from the signal."""
    strokes = thin(life.strokes, _REPLAYED_STROKES, _REPLAYED_BYTES)
    return tuple(
        KeptStroke(each.samples, each.elapsed + unrecorded * (i == 0)) for i, each in enumerate(strokes)
    )


def run_files(run: Run) -> dict[str, bytes]:
    return stored_run(run, RUN_FILE, RUN_FORMAT)


def load_run(folder: Path) -> Run:
    return read_run(Run, folder, RUN_FILE, RUN_FORMAT, "fit")
