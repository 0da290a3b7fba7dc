"""A piezo sensor and its charge amplifier: drift, resets and noise."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edge_agent.simulator.chance import events, generator, strokes_since, wander
from edge_agent.simulator.settings import PressSettings
from edge_agent.types import Floats, Ints

_NOISE = 0.002  # this and the next two are in nominal cutting forces
_DRIFT_A_STROKE = 0.0006
_MOST_DRIFT = 0.15  # the amplifier's own leak bounds it
_STROKES_A_RESET = 150
_BANK = 1 << 20


class Sensor:
    def __init__(self, settings: PressSettings, seed: int, strokes: int, longest_draw: int) -> None:
        on = settings.disturbances
        rng = generator(seed, "resets")
        self.resets = events(rng, strokes + 1, _STROKES_A_RESET, regularity=4) & on.reset_jumps
        last_reset = np.arange(strokes + 1) - strokes_since(self.resets).astype(int)
        # The zero at each stroke's start and, without a reset, at the next one's: (strokes + 1, stations).
        self.zero = np.empty((strokes + 1, settings.stations), dtype=np.float32)
        self.slope = np.empty_like(self.zero)
        for station in range(settings.stations):
            rng = generator(seed, f"drift {station}")
            pace = _DRIFT_A_STROKE * (rng.uniform(-1, 1) + 0.5 * wander(rng, strokes + 1, 400)) * on.drift
            charge = np.cumsum(pace, dtype=float) - pace
            left_by_reset = rng.uniform(-0.02, 0.02, strokes + 1)[last_reset] * (last_reset > 0)
            level = np.tanh((charge - charge[last_reset] + left_by_reset) / _MOST_DRIFT)
            self.zero[:, station] = _MOST_DRIFT * level
            self.slope[:, station] = pace * (1 - level**2)
        # A stroke must have the same noise whichever others are rendered, and seeding a generator for each
        # costs more than its force curve. So each adds two stretches of one bank, at its own two places.
        rng = generator(seed, "noise")
        self._bank = rng.standard_normal(_BANK + longest_draw, dtype=np.float32) * (0.5**0.5 * on.noise)
        self._places = rng.integers(_BANK, size=(2, strokes), dtype=np.int32)
        self._seed, self._has_noise = seed, on.noise

    def draws(self, rows: Ints, station: int, count: int) -> Floats:
        """(strokes, count) of unit deviation; zero where noise is switched off."""
        first, second = (self._places[:, rows] + np.array([[104_729], [350_377]]) * station) % _BANK
        stretches = sliding_window_view(self._bank, count)
        both: Floats = stretches[first] + stretches[second]
        return both

    def error(self, rows: Ints, station: int, cycles: Floats, draws: Floats) -> Floats:
        """What is added to the force, `cycles` after each stroke's start."""
        return _NOISE * draws + self.zero[rows, station, None] + self.slope[rows, station, None] * cycles

    def idle(self, row: int, cycles: float, share: Floats, first_sample: int) -> Floats:
        """(samples, stations) at `share` of the way from `cycles` after a stroke's start to the next."""
        start = self.zero[row] + self.slope[row] * cycles
        way = share >= 0.5 if self.resets[row + 1] else share
        level: Floats = start + (self.zero[row + 1] - start) * way[:, None]
        rng = generator(self._seed, f"idle {row} {first_sample}")
        return level + _NOISE * self._has_noise * rng.standard_normal(level.shape)
