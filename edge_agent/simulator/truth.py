"""The plan of a life: what is true at each stroke. It costs far less than the samples do."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from edge_agent.errors import InputError
from edge_agent.simulator.chance import events, generator, held, strokes_since, wander
from edge_agent.simulator.settings import FaultKind, PressSettings
from edge_agent.simulator.wear import edge_radius_um, run_length
from edge_agent.types import Bools, Floats, Ints

FAULTS: tuple[str, ...] = ("none", *get_args(FaultKind))
SPEED_RANGE = 0.1  # to either side of the set speed


@dataclass(frozen=True, slots=True)
class Truth:
    """Row 0 is stroke 1. Factors are 1 for the nominal strip and press."""

    radius_um: Floats  # (strokes, stations)
    fault: Ints  # (strokes, stations), an index into FAULTS
    coil: Ints  # counted from 1
    thickness: Floats
    strength: Floats
    ductility: Floats
    friction: Floats  # of the strip's surface and its oil
    oiler_fault: Bools
    cold: Floats  # 1 for a cold tool, 0 for a warm one
    speed: Floats
    stop_s: Floats  # for how long the press stood before this stroke
    mount: Ints  # counted from 1
    gain: Floats  # (strokes, stations)
    delay: Floats  # of the load against the cam, as a share of the stroke's window

    def __len__(self) -> int:
        return len(self.coil)


def plan_life(settings: PressSettings, seed: int) -> Truth:
    strokes, on = run_length(settings, seed), settings.disturbances

    def scaled(share_of_life: float, fewest: int, most: int) -> float:
        """A short life must still meet each disturbance, and a long one has no longer coils than a plant."""
        return min(max(share_of_life * settings.life_strokes, fewest), most)

    rng, coil_strokes = generator(seed, "coils"), scaled(1 / 6, 80, 15_000)
    new_coil = events(rng, strokes, coil_strokes, regularity=8) & on.coil_changes
    thick, strong, ductile, rough = held(rng, new_coil, 4).T * on.coil_changes
    rng = generator(seed, "along the coil")
    along = [wander(rng, strokes, coil_strokes / swings) * on.coil_variation for swings in (9, 4, 6)]
    strength = 1 + 0.045 * strong + 0.004 * along[1]

    rng = generator(seed, "mounts")
    remounted = events(rng, strokes, scaled(0.7, 300, 50_000), regularity=2) & on.remounting
    seating = held(rng, remounted, 1 + settings.stations) * on.remounting

    rng = generator(seed, "stops")
    stopped = (events(rng, strokes, scaled(1 / 6, 100, 4000)) | new_coil | remounted) & on.stops
    stop_length = (held(rng, stopped) + 1) / 2
    cooled = np.where(np.cumsum(stopped) == 0, 1, 0.3 + 0.7 * stop_length)
    cold = cooled * np.exp(-strokes_since(stopped) / scaled(1 / 70, 10, 400)) * on.warm_up

    rng = generator(seed, "oiler")
    failed = events(rng, strokes, scaled(0.8, 300, 60_000)) & on.oiler_faults
    length, severity = held(rng, failed, 2).T
    dry_strokes, since = scaled(1 / 25, 20, 1500) * (1 + 0.5 * length), strokes_since(failed)
    has_failed = np.cumsum(failed) > 0
    oiler_fault = has_failed & (since < dry_strokes)
    # The film wears off over some strokes, and is back a few strokes after the oil is.
    film_lost = -np.expm1(-(since + 1) / 6) * np.exp(-np.maximum(since - dry_strokes, 0) / 3) * has_failed
    dryness = film_lost * (1 + 0.3 * severity)

    rng = generator(seed, "speed")
    new_speed = events(rng, strokes, scaled(0.4, 150, 20_000), regularity=2) & on.speed_changes
    speed = 1 + SPEED_RANGE * held(rng, new_speed) * (np.cumsum(new_speed) > 0)

    jitter = generator(seed, "jitter").standard_normal(strokes, dtype=np.float32).clip(-4, 4) * on.jitter
    return Truth(
        radius_um=edge_radius_um(settings, seed, duty=strength**2 * (1 + dryness)),
        fault=_faults(settings, seed, strokes),
        coil=1 + np.cumsum(new_coil, dtype=np.int32),
        thickness=1 + 0.022 * thick + 0.002 * along[0],
        strength=strength,
        ductility=1 - 0.015 * strong + 0.01 * ductile,  # a stronger strip breaks earlier
        friction=(1 + 0.03 * rough + 0.006 * along[2]) * (1 + 0.3 * dryness),
        oiler_fault=oiler_fault,
        cold=cold,
        speed=speed,
        stop_s=5 * 12**stop_length * stopped,
        mount=1 + np.cumsum(remounted, dtype=np.int32),
        gain=1 + 0.02 * seating[:, 1:],
        delay=0.008 * seating[:, 0] + 0.001 * jitter,
    )


def _faults(settings: PressSettings, seed: int, strokes: int) -> Ints:
    fault = np.zeros((strokes, settings.stations), dtype=np.int8)
    rng = generator(seed, "faults")
    at = np.flatnonzero(rng.random(strokes) < settings.fault_rate)
    kinds = rng.choice([FAULTS.index(kind) for kind in settings.fault_kinds], len(at))
    fault[at, rng.integers(settings.stations, size=len(at))] = kinds
    of_the_strip = [FAULTS.index("double_sheet"), FAULTS.index("empty")]
    everywhere = np.isin(kinds, of_the_strip)
    fault[at[everywhere]] = kinds[everywhere, None]
    for injected in settings.faults:
        if injected.stroke > strokes:
            raise InputError(f"A fault is set for stroke {injected.stroke}, but this life has {strokes}.")
        kind = FAULTS.index(injected.kind)
        whole_strip = injected.channel is None and kind in of_the_strip
        fault[injected.stroke - 1, slice(None) if whole_strip else injected.channel or 0] = kind
    broken = FAULTS.index("broken_punch")
    fault[np.logical_or.accumulate(fault == broken)] = broken
    return fault
