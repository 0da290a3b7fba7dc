"""Tries each quantization as the agent would run it, and takes the smallest that keeps the wear curve."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from edge_agent.bundle import load_force
from edge_agent.bundle.manifest import ForcePart
from edge_agent.errors import InputError
from edge_agent.force.views import Cleaned, describe
from edge_agent.pipeline.strokes import stroke_flaws
from edge_agent.types import Floats, Stroke
from edge_agent.wear.model import ForceModel
from trainer.export.bundle import Part, bundle_files, force_part
from trainer.export.quantize import QUANTIZATIONS, quantize
from trainer.output import write_folder
from trainer.replay import replay
from trainer.run import Run
from trainer.stations import cleaned

MAX_ERROR = 0.01  # of the float wear curve's range
_TSFEL_STROKES = 5


@dataclass(frozen=True)
class Trial:
    part: Part[ForcePart]
    error: float  # the largest over all strokes, lives and stations, as a share of the float curve's range
    stroke_s: float  # from samples to result

    @property
    def passed(self) -> bool:
        return self.error <= MAX_ERROR


def trials(run: Run) -> Iterator[Trial]:
    """Stops after the first that passes."""
    lives, signal = run.strokes(), run.model.signal
    strokes = _sound_strokes(run)
    inputs = {
        station.name: station.inputs(strokes, signal.sample_rate_hz)[0] for station in run.model.stations
    }
    expected = _wear_curves(run.float_model(), lives)
    for quantization in QUANTIZATIONS:
        models = {
            name: quantize(network, inputs[name], quantization) for name, network in run.networks.items()
        }
        part = force_part(run.model, models, quantization, strokes, inputs)
        with tempfile.TemporaryDirectory() as folder:
            write_folder(Path(folder), bundle_files(part, None))
            model = load_force(folder)
        started = time.perf_counter()
        found = _wear_curves(model, lives)
        stroke_s = (time.perf_counter() - started) / sum(map(len, lives))
        trial = Trial(part, max(map(_error, expected, found)), stroke_s)
        yield trial
        if trial.passed:
            return


def check_features(run: Run) -> int:
    """Compares each feature that the model uses with TSFEL's on real segments. Gives how many it uses."""
    views = [view for station in run.model.stations for view in station.views if view.keys]
    if not views:
        return 0
    from trainer.tsfel_check import disagreements

    strokes = _sound_strokes(run)
    for view in views:
        some = strokes[:: -(-len(strokes) // _TSFEL_STROKES)]
        segments, _ = describe(replace(view, kind="signal"), some, view.sample_rate_hz)
        if wrong := disagreements(segments, view.sample_rate_hz, view.keys):
            raise InputError(
                f"{len(wrong)} feature values differ from TSFEL's, so nothing was written: {wrong[0]}."
            )
    return sum(len(view.keys) for view in views)


def _sound_strokes(run: Run) -> list[Cleaned]:
    return cleaned(
        [each for life in run.strokes() for each in life if not stroke_flaws(each, run.model.signal)]
    )


def _wear_curves(model: ForceModel, lives: Sequence[Sequence[Stroke]]) -> list[Floats]:
    """For each station, over all lives: the wear value where there is one, and else the index."""
    replayed = [replay(model, model.spec.signal, life) for life in lives]
    return [
        np.concatenate(
            [life[each.name].value if each.calibration else life[each.name].index for life in replayed]
        )
        for each in model.spec.stations
    ]


def _error(expected: Floats, found: Floats) -> float:
    known = np.isfinite(expected)
    if not known.any() or (np.isfinite(found) != known).any():
        return np.inf
    return float(np.abs(found - expected)[known].max() / max(np.ptp(expected[known]), 1e-30))
