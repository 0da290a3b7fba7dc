"""Runs a life through the agent's own `step`, so that what is scored is what runs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from edge_agent.pipeline import Setup, new_tool, step
from edge_agent.pipeline.settings import ToolSettings
from edge_agent.results import StrokeResult
from edge_agent.types import Floats, Signal, Stroke
from edge_agent.wear.model import ForceModel
from trainer.lives import Life
from trainer.parallel import Workers
from trainer.stations import seconds_a_life


@dataclass(frozen=True)
class WearCurve:
    """One station's results for each stroke of a life. NaN is a figure that was withheld."""

    strokes: Floats
    index: Floats
    value: Floats
    low: Floats
    high: Floats
    remaining: Floats
    anomalous: Floats


def replay(
    model: ForceModel, signal: Signal, strokes: Iterable[Stroke], from_new: bool = True
) -> dict[str, WearCurve]:
    """The curves are by station."""
    setup, state = Setup(signal, ToolSettings(), model), new_tool("tool", "life", new=from_new)
    rows: dict[str, list[tuple[float | None, ...]]] = {station.name: [] for station in setup.stations}
    for stroke in strokes:
        result = step(setup, state, stroke)[0]
        assert isinstance(result, StrokeResult)
        for wear in result.stations:
            figures = wear.index, wear.value, wear.low, wear.high, wear.remaining_strokes
            rows[wear.station].append((wear.stroke, *figures, bool(result.anomalies)))
    return {name: WearCurve(*np.array(each, dtype=float).T) for name, each in rows.items()}


def replay_lives(
    models: Sequence[ForceModel], signal: Signal, lives: Sequence[Life], workers: Workers
) -> list[dict[str, WearCurve]]:
    """Each life through its own model."""
    tasks = [(model, signal, life.strokes, life.from_new) for model, life in zip(models, lives, strict=True)]
    return list(workers.map(replay, tasks, seconds_each=2.5 * seconds_a_life(lives), title="Replaying"))
