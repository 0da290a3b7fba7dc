"""`trainer evaluate`: scores a bundle on lives that it was not trained on."""

from edge_agent.errors import InputError
from edge_agent.pipeline import Setup
from edge_agent.pipeline.settings import ToolSettings
from edge_agent.wear.growth import convert
from edge_agent.wear.model import ForceModel, StationModel
from trainer.force.baselines import typical_curve
from trainer.lives import DataSet, Life
from trainer.parallel import HERE, Workers
from trainer.replay import WearCurve, replay_lives
from trainer.scores import LifeScore, StationScore
from trainer.stations import check_inspected_stations, inspections_of


def evaluate(model: ForceModel, data: DataSet, workers: Workers = HERE) -> list[StationScore]:
    if mismatch := Setup(data.signal, ToolSettings(), model).mismatch:
        raise InputError(mismatch)
    check_inspected_stations(data, [station.name for station in model.spec.stations])
    curves = replay_lives([model] * len(data.lives), data.signal, data.lives, workers)
    return [
        StationScore(
            station.name,
            f"the bundle {model.id}",
            station.calibration,
            tuple(
                _score(data, life, station, curve[station.name])
                for life, curve in zip(data.lives, curves, strict=True)
            ),
        )
        for station in model.spec.stations
    ]


def _score(data: DataSet, life: Life, station: StationModel, curve: WearCurve) -> LifeScore:
    at, wear = inspections_of(data, life.name, station.name)
    if station.calibration is None or data.inspections is None:
        return LifeScore(life.name, curve, at[:0], wear[:0], life.from_new)
    growth = station.calibration.growth
    factor = convert(1.0, data.inspections.unit, growth.unit)
    if factor is None or len({data.inspections.quantity, growth.quantity} - {"wear"}) > 1:
        raise InputError(
            f"The bundle gives {growth.quantity} in {growth.unit}, but the inspections are of "
            f"{data.inspections.quantity} in {data.inspections.unit}."
        )
    counters = typical_curve(growth, curve.strokes) if life.from_new else {}
    return LifeScore(life.name, curve, at, wear * factor, life.from_new, counters=counters)
