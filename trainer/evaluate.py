"""`trainer evaluate`: scores a bundle on lives that it was not trained on."""

from edge_agent.errors import InputError
from edge_agent.pipeline import Setup
from edge_agent.pipeline.settings import ToolSettings
from edge_agent.wear.growth import convert
from edge_agent.wear.model import ForceModel, StationModel
from trainer.data import DataSet
from trainer.force.baselines import typical_curve
from trainer.progress import progress
from trainer.replay import WearCurve, replay
from trainer.scores import LifeScore, StationScore
from trainer.stations import check_inspected_stations, inspections_of


def evaluate(model: ForceModel, data: DataSet) -> list[StationScore]:
    """Each life is taken to start with a freshly ground tool."""
    if mismatch := Setup(data.signal, ToolSettings(), model).mismatch:
        raise InputError(mismatch)
    check_inspected_stations(data, [station.name for station in model.spec.stations])
    curves = {
        life.name: replay(model, data.signal, life.strokes) for life in progress(data.lives, "Replaying")
    }
    return [
        StationScore(
            station.name,
            f"the bundle {model.id}",
            station.calibration,
            tuple(_score(data, name, station, curve[station.name]) for name, curve in curves.items()),
            unseen=True,
        )
        for station in model.spec.stations
    ]


def _score(data: DataSet, life: str, station: StationModel, curve: WearCurve) -> LifeScore:
    at, wear = inspections_of(data, life, station.name)
    if station.calibration is None or data.inspections is None:
        return LifeScore(life, curve, at[:0], wear[:0])
    growth = station.calibration.growth
    factor = convert(1.0, data.inspections.unit, growth.unit)
    if factor is None or len({data.inspections.quantity, growth.quantity} - {"wear"}) > 1:
        raise InputError(
            f"The bundle gives {growth.quantity} in {growth.unit}, but the inspections are of "
            f"{data.inspections.quantity} in {data.inspections.unit}."
        )
    return LifeScore(life, curve, at, wear * factor, typical_curve(growth, curve.strokes))
