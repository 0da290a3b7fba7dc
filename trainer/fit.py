"""`trainer fit`: fits each station, and scores the whole procedure on lives that it has not seen."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from threadpoolctl import threadpool_limits

from edge_agent.errors import InputError
from edge_agent.wear.model import ForceModel, ModelSpec
from trainer.force.auto import AutoFitter
from trainer.force.baselines import counters
from trainer.force.blocks import Split, folds
from trainer.force.coverage import TooFewInspections, assumed_new_wear, largest_wear
from trainer.force.dense import Fitted
from trainer.force.paper import PaperFitter
from trainer.lives import DataSet
from trainer.options import FitOptions
from trainer.parallel import HERE, Workers
from trainer.progress import progress
from trainer.replay import WearCurve, replay_lives
from trainer.run import Run, new_run
from trainer.scores import LifeScore, StationScore
from trainer.stations import StationData, StationLife, split_stations

_MOST_FOLDS = 10


def fit(data: DataSet, options: FitOptions, workers: Workers = HERE) -> tuple[Run, list[StationScore]]:
    if options.method == "auto" and data.inspections is None:
        # With nothing to choose by, take the one estimator that does not grow with the stroke count.
        options = replace(options, method="pca", estimator="distance")
    with threadpool_limits(1):  # the matrices are small, and more threads only wait for each other
        stations = split_stations(data, options.stations, workers)
        results = [_fit_station(data, station, options, workers) for station in stations]
    return new_run(data, options, [fitted for fitted, _ in results]), [score for _, score in results]


def _fit_station(
    data: DataSet, station: StationData, options: FitOptions, workers: Workers
) -> tuple[Fitted, StationScore]:
    name, auto = station.station.name, options.method == "auto"
    assumed = _check_inspections(data, station, options.new_wear)
    has_paper = not auto or any(life.counts_from_new for life in station.lives)
    paper = PaperFitter(data, station, options, workers) if has_paper else None
    fitter = paper if paper and not auto else AutoFitter(data, station, options, workers)
    final = fitter.fit(range(len(fitter.lives)))
    _check_limit(final, options.wear_limit)

    judges = _judges(fitter, final, folds(len(fitter.lives), _MOST_FOLDS) if data.inspections else [])
    models = [
        ForceModel("fold", ModelSpec(options.method, data.signal, (each.model,)), {name: each.network})
        for each, _ in judges
    ]
    recorded = {life.name: life for life in data.lives}
    curves = replay_lives(models, data.signal, [recorded[life.name] for life in fitter.lives], workers)
    scores = tuple(
        _score(life, curve[name], *judge, paper)
        for life, curve, judge in zip(fitter.lives, curves, judges, strict=True)
    )
    return final, StationScore(name, final.reads, final.model.calibration, scores, assumed)


def _judges(
    fitter: AutoFitter | PaperFitter, final: Fitted, splits: Sequence[Split]
) -> list[tuple[Fitted, list[StationLife]]]:
    """For each life, the model that scores it and that model's lives.

    Choosing the model is part of what each fold repeats, so the left-out life has no say in it.
    """
    judges = [(final, fitter.lives)] * len(fitter.lives)
    for kept, held_out in progress(splits, "Leaving lives out") if splits else ():
        with suppress(TooFewInspections):
            judge = fitter.fit(kept), [fitter.lives[i] for i in kept]
            for i in held_out:
                judges[i] = judge
    return judges


def _score(
    life: StationLife,
    curve: WearCurve,
    fitted: Fitted,
    trained_on: list[StationLife],
    paper: PaperFitter | None,
) -> LifeScore:
    unseen = all(each is not life for each in trained_on)
    score = LifeScore(life.name, curve, life.inspected_at, life.inspected_wear, life.from_new, unseen)
    if (calibration := fitted.model.calibration) and life.from_new:
        return replace(
            score,
            counters=counters(trained_on, calibration.growth, curve.strokes),
            paper=paper.baseline(trained_on, life, curve.strokes, calibration.growth.wear[0])
            if paper
            else None,
        )
    return score


def _check_inspections(data: DataSet, station: StationData, new_wear: float | None) -> float | None:
    """Refuses what cannot be fitted before the long work. Gives the new tool's wear, if that is assumed."""
    if data.inspections is None:
        return None
    lives, unit = [life for life in station.lives if len(life.inspected_at)], data.inspections.unit
    if not lives:
        raise InputError(f"The station {station.station.name} has no inspection.")
    assumed = assumed_new_wear(lives, unit)
    if new_wear is not None and not 0 <= new_wear < largest_wear(lives):
        raise InputError(
            f"--new-wear is {new_wear:g}, but the inspections reach only {largest_wear(lives):g} {unit}. "
            "Give it in their unit."
        )
    return assumed if new_wear is None else None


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
