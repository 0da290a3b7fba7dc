"""How a cutting edge rounds: fast at first, then steadily, then ever faster."""

import numpy as np

from edge_agent.simulator.chance import generator, wander
from edge_agent.simulator.settings import PressSettings
from edge_agent.types import Floats

NEW_RADIUS_UM = 20.0
LIMIT_RADIUS_UM = 200.0

_STATION_LIFE = np.array([1.0, 1.45, 1.2, 1.8, 1.1, 1.6, 1.3, 2.0])  # relative to the first station's
_RUN_PAST_LIMIT = 1.02
_MOST_WEAR = 2.0  # in lives; an edge that is run on and on does not round without end


def station_lives(settings: PressSettings, seed: int) -> Floats:
    """Strokes to the limit at wear_rate 1. Most of the scatter is the regrind's, which stations share."""
    draws = generator(seed, "life").standard_normal(1 + settings.stations).clip(-2.5, 2.5)
    scatter = np.exp(0.18 * draws[0] + 0.08 * draws[1:])
    lives: Floats = settings.life_strokes * _STATION_LIFE[: settings.stations] * scatter
    return lives


def run_length(settings: PressSettings, seed: int) -> int:
    """Until the first station is just past its limit; without wear, the length of the usual life."""
    if settings.run_strokes is not None:
        return settings.run_strokes
    if settings.wear_rate == 0:
        return settings.life_strokes
    return int(station_lives(settings, seed).min() / settings.wear_rate * _RUN_PAST_LIMIT) + 2


def edge_radius_um(settings: PressSettings, seed: int, duty: Floats) -> Floats:
    """(strokes, stations). `duty` is how hard each stroke is on the edge, relative to the others."""
    radius_um = np.empty((len(duty), settings.stations), dtype=np.float32)
    for station, life_strokes in enumerate(station_lives(settings, seed)):
        rng = generator(seed, f"wear {station}")
        run_in, run_in_length = rng.uniform(0.16, 0.32), rng.uniform(0.03, 0.08)
        accelerated, onset = rng.uniform(0.2, 0.38), rng.uniform(0.62, 0.82)
        pace = duty * np.exp(0.15 * wander(rng, len(duty), life_strokes / 12)).astype(float)
        used = (np.cumsum(pace) - pace) / pace.mean() * settings.wear_rate / life_strokes
        wear = (
            run_in * -np.expm1(-used / run_in_length)
            + (1 - run_in - accelerated) * used
            + accelerated * (np.maximum(used - onset, 0) / (1 - onset)) ** 2
        )
        radius_um[:, station] = NEW_RADIUS_UM + (LIMIT_RADIUS_UM - NEW_RADIUS_UM) * wear.clip(max=_MOST_WEAR)
    return radius_um
