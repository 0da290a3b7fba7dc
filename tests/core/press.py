"""Simulated strokes, and a tool that takes them through `step`."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from edge_agent.bundle import load_force
from edge_agent.pipeline import Setup, new_tool, step
from edge_agent.pipeline.settings import ToolSettings
from edge_agent.results import Alarm, Notice, StrokeResult
from edge_agent.simulator import Life, PressSettings

MODELS = Path(__file__).parents[2] / "models"


@cache
def bundle(process):
    return load_force(MODELS / process)


@cache
def _life(settings, seed):
    life = Life(settings, seed)
    return life.signal, tuple(life.strokes()), life.truth


def life(seed=0, **settings):
    """The signal, the strokes and the truth."""
    return _life(PressSettings(**settings), seed)


def changed(strokes, change):
    return [replace(stroke, samples=change(stroke.samples.copy())) for stroke in strokes]


class Tool:
    def __init__(self, signal, model=None, *, new=True, **settings):
        self.setup = Setup(signal, ToolSettings(**settings), model)
        self.state = new_tool("die", "first", new=new)
        self.results = []

    def run(self, events):
        """The stroke results of these events."""
        results = [result for event in events for result in step(self.setup, self.state, event)]
        self.results += results
        return [result for result in results if isinstance(result, StrokeResult)]

    def alarms(self, name):
        return [each.active for each in self.results if isinstance(each, Alarm) and each.name == name]

    def notices(self, kind):
        return [each for each in self.results if isinstance(each, Notice) and each.kind == kind]


def column(results, field="value"):
    return np.array([getattr(result.wear, field) for result in results], dtype=float)


def rmse(results, truth_um):
    return np.sqrt(np.mean((column(results) - truth_um) ** 2))


def width(result):
    return result.wear.high - result.wear.low
