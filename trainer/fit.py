"""`trainer fit`: fits each station, and scores the whole procedure on lives that it has not seen."""

from dataclasses import replace

import numpy as np

from edge_agent.errors import InputError
from edge_agent.wear.model import ForceModel, ModelSpec
from trainer.data import DataSet
from trainer.force.auto import AutoFitter
from trainer.force.baselines import counters, scaled_to_wear
from trainer.force.blocks import folds
from trainer.force.dense import Fitted
from trainer.force.paper import PaperFitter
from trainer.options import FitOptions
from trainer.progress import progress
from trainer.replay import replay
from trainer.run import Run, new_run
from trainer.scores import LifeScore, StationScore
from trainer.stations import StationData, split_stations

_MOST_FOLDS = 10


def fit(data: DataSet, options: FitOptions) -> tuple[Run, list[StationScore]]:
    if options.method == "auto" and data.inspections is None:
        # With nothing to choose by, take the one estimator that does not grow with the stroke count.
        options = replace(options, method="pca", estimator="distance")
    results = [_fit_station(data, station, options) for station in split_stations(data, options.stations)]
    return new_run(data, options, [fitted for fitted, _ in results]), [score for _, score in results]


def _fit_station(data: DataSet, station: StationData, options: FitOptions) -> tuple[Fitted, StationScore]:
    """Choosing the model is part of what each fold repeats, so the left-out life has no say in it."""
    name = station.station.name
    if data.inspections and not any(len(life.inspected_at) for life in station.lives):
        raise InputError(f"The station {name} has no inspection.")
    paper = PaperFitter(data, station, options)
    fitter = AutoFitter(data, station, options.wear_limit) if options.method == "auto" else paper
    lives, everything = fitter.lives, list(range(len(fitter.lives)))
    final = fitter.fit(everything)
    _check_limit(final, options.wear_limit)
    splits = folds(len(lives), _MOST_FOLDS) if data.inspections else []
    recorded = {life.name: life.strokes for life in data.lives}
    scores = {}
    for kept, held_out in progress(splits or [(everything, everything)], f"Scoring {name}"):
        fitted = fitter.fit(kept) if splits else final
        model = ForceModel(
            "fold", ModelSpec(options.method, data.signal, (fitted.model,)), {name: fitted.network}
        )
        trained_on, readings = [lives[i] for i in kept], paper.readings(kept)[1]
        for i in held_out:
            life = lives[i]
            curve = replay(model, data.signal, recorded[life.name])[name]
            scores[i] = LifeScore(life.name, curve, life.inspected_at, life.inspected_wear)
            if calibration := fitted.model.calibration:
                own_readings = np.interp(curve.strokes, life.numbers, readings[i])
                scores[i] = replace(
                    scores[i],
                    counters=counters(trained_on, calibration.growth, curve.strokes),
                    paper=scaled_to_wear(trained_on, [readings[k] for k in kept], own_readings),
                )
    ordered = tuple(scores[i] for i in everything)
    return final, StationScore(name, final.reads, final.model.calibration, ordered, bool(splits))


def _check_limit(fitted: Fitted, limit: float | None) -> None:
    """Catches a limit in the wrong unit."""
    if limit is not None and (calibration := fitted.model.calibration):
        growth = calibration.growth
        new, worn = float(growth.wear[0]), float(growth.wear[0]) + growth.wear_range
        if not new < limit < 10 * worn:
            raise InputError(
                f"--wear-limit is {limit:g}, but the inspections run from {new:.3g} to "
                f"{worn:.3g} {growth.unit}. "
                "Give the limit in their unit."
            )
