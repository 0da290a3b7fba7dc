"""The report's numbers as plain data. The page and the terminal show exactly these."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from edge_agent.release import MADE_BY
from edge_agent.types import Floats, Signal
from trainer.scores import LifeScore, StationScore

REPORT_FORMAT = 1


def figures(title: str, signal: Signal, scores: Sequence[StationScore]) -> dict[str, Any]:
    return {
        "format": REPORT_FORMAT,
        "made_by": MADE_BY,
        "title": title,
        "simulated": signal.simulated,
        "sample_rate_hz": signal.sample_rate_hz,
        "channels": signal.channels,
        "stations": [_station(score) for score in scores],
    }


def _station(score: StationScore) -> dict[str, Any]:
    counter, counter_error = score.counter
    calibration = score.calibration
    return {
        "station": score.station,
        "model": score.reads,
        "verdict": score.verdict,
        "warning": score.warning,
        "notes": score.notes,
        "validated": score.unseen and score.error is not None,
        "beats_counter": score.beats_counter,
        "quantity": calibration and calibration.growth.quantity,
        "unit": calibration and calibration.growth.unit,
        "wear_limit": calibration and calibration.default_limit,
        "typical_strokes_to_limit": calibration
        and round(
            float(calibration.growth.age_at(np.array(calibration.default_limit)))
            * calibration.growth.life_strokes
        ),
        "rmse": score.error,
        "counter": counter or None,
        "counter_rmse": counter_error,
        "paper_rmse": score.paper_error,
        "lives": [_life(life, counter) for life in score.lives],
    }


def _life(life: LifeScore, counter: str) -> dict[str, Any]:
    curve = life.curve
    return {
        "life": life.name,
        "from_new": life.from_new,
        "strokes": int(curve.strokes[-1]),
        "inspections": len(life.inspected_at),
        "inspections_in_interval": life.covered,
        "inspections_without_value": life.withheld,
        "rmse": life.error(curve.value),
        "counter_rmse": life.error(life.counters.get(counter)),
        "paper_rmse": life.error(life.paper),
        "mean_interval_width": _mean(curve.high - curve.low),
        "final_wear": _mean(curve.value[-1:]),
        "final_index": _mean(curve.index[-1:]),
        "anomalous_share": _mean(curve.anomalous),
    }


def _mean(values: Floats) -> float | None:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else None
