"""One tool life: planned at once, and rendered stroke by stroke on demand."""

from collections.abc import Iterable, Iterator

import numpy as np

from edge_agent.errors import InputError
from edge_agent.simulator import fine, shear
from edge_agent.simulator.cut import SCATTER_DRAWS, conditions
from edge_agent.simulator.sensor import Sensor
from edge_agent.simulator.settings import PressSettings
from edge_agent.simulator.truth import SPEED_RANGE, plan_life
from edge_agent.types import Block, Floats, Ints, Signal, Stroke

_PROCESSES = {
    "fine": (fine.force, fine.WINDOW, fine.CUTTING_FORCE_KN),
    "shear": (shear.force, shear.WINDOW, shear.CUTTING_FORCE_KN),
}
# These belong to the die, so no seed changes them. Punches are staggered to spread the load.
_STATION_SIZE = np.array([1.0, 0.62, 0.8, 0.45, 0.9, 0.55, 0.7, 0.38])
_STATION_DELAY = (0.0, 0.008, -0.008, 0.012, -0.004, 0.004, -0.012, 0.01)
_SAMPLES_A_BATCH = 1 << 17
_LONGEST_IDLE_BLOCK = 1 << 16


class Life:
    """The same settings and seed give the same strokes, in any selection and in either layout."""

    def __init__(self, settings: PressSettings, seed: int) -> None:
        self.settings = settings
        self.truth = plan_life(settings, seed)
        self._force, self._window, force_kn = _PROCESSES[settings.process]
        self._station_kn = force_kn * _STATION_SIZE[: settings.stations]
        names = tuple(f"station{n + 1}" for n in range(settings.stations))
        self.signal = Signal(
            settings.rate_hz,
            names if settings.stations > 1 else ("punch",),
            unit="kN",
            has_cam=settings.cam,
            simulated=True,
        )
        # Rows have one length, which holds the whole window at the slowest speed.
        self.row_samples = int(self._window * settings.cycle_samples / (1 - SPEED_RANGE)) + 1
        self._sensor = Sensor(settings, seed, len(self), SCATTER_DRAWS + self.row_samples)
        self._cycle_samples = np.rint(settings.cycle_samples / self.truth.speed).astype(np.int64)
        stops = np.rint(np.append(self.truth.stop_s[1:], 0) * settings.rate_hz).astype(np.int64)
        self._lead_in = round(settings.cycle_samples / 2)
        self._starts = self._lead_in + np.append(0, np.cumsum(self._cycle_samples + stops))
        self.stream_samples = int(self._starts[-1])

    def __len__(self) -> int:
        return len(self.truth)

    def strokes(self, numbers: Iterable[int] | None = None) -> Iterator[Stroke]:
        """All strokes, or those with these rising numbers. Times are those of `blocks()`."""
        rate_hz, previous = self.signal.sample_rate_hz, -1
        for rows, samples in self.batches(numbers):
            for row, stroke in zip(rows.tolist(), samples.astype(np.float64), strict=True):
                running = row > 0 and self.truth.stop_s[row] == 0
                period_s = int(self._cycle_samples[row - 1]) / rate_hz if running else None
                yield Stroke(stroke, int(self._starts[row]) / rate_hz, period_s, elapsed=row - previous)
                previous = row

    def blocks(self, start_time_s: float = 0.0, first_stroke: int = 1) -> Iterator[Block]:
        """The continuous signal, from half a cycle before `first_stroke`."""
        self._check(np.array([first_stroke]))
        origin = int(self._starts[first_stroke - 1]) - self._lead_in

        def block(samples: Floats, first_sample: int, cam: Floats) -> Block:
            time_s = start_time_s + (first_sample - origin) / self.signal.sample_rate_hz
            return Block(samples, time_s, cam if self.signal.has_cam else None)

        low = np.zeros(self._lead_in)
        yield block(self._sensor.idle(first_stroke - 1, 0, low, origin) * self._station_kn, origin, low)
        for rows, samples in self.batches(range(first_stroke, len(self) + 1)):
            for row, stroke in zip(rows.tolist(), samples, strict=True):
                start, cycle = int(self._starts[row]), int(self._cycle_samples[row])
                at = np.arange(self.row_samples) / (cycle * self._window)
                yield block(stroke.T.astype(np.float64, order="C"), start, 1.0 * ((at > 0.01) & (at < 1)))
                start += self.row_samples
                count = int(self._starts[row + 1]) - start
                for done in range(0, count, _LONGEST_IDLE_BLOCK):
                    share = np.arange(done, min(done + _LONGEST_IDLE_BLOCK, count)) / count
                    idle = self._sensor.idle(row, self.row_samples / cycle, share, start + done)
                    yield block(idle * self._station_kn, start + done, np.zeros(len(share)))

    def batches(self, numbers: Iterable[int] | None = None) -> Iterator[tuple[Ints, Floats]]:
        """Rows of `truth` with their samples, as float32 of shape (strokes, channels, samples)."""
        chosen = np.arange(1, len(self) + 1) if numbers is None else np.fromiter(numbers, dtype=np.int64)
        self._check(chosen)
        size = max(1, _SAMPLES_A_BATCH // self.row_samples)
        for start in range(0, len(chosen), size):
            rows = chosen[start : start + size] - 1
            yield rows, np.stack([self._render(rows, n) for n in range(self.settings.stations)], axis=1)

    def _check(self, numbers: Ints) -> None:
        if (numbers < 1).any() or (numbers > len(self)).any() or (np.diff(numbers) < 1).any():
            raise InputError(f"Stroke numbers must rise, from 1 to this life's {len(self)}.")

    def _render(self, rows: Ints, station: int) -> Floats:
        truth, rate_hz = self.truth, self.signal.sample_rate_hz
        draws = self._sensor.draws(rows, station, SCATTER_DRAWS + self.row_samples)
        cut = conditions(
            truth, rows, station, draws[:, :SCATTER_DRAWS], self.settings.cycle_samples / rate_hz
        )
        cycles = np.arange(self.row_samples, dtype=np.float32) / (cut.cycle_s * rate_hz)
        # A cold press is a little shorter in the connecting rod, and meets the strip later.
        delay = truth.delay[rows] + 0.002 * truth.cold[rows] + _STATION_DELAY[station]
        force = self._force(cycles / self._window - delay.astype(np.float32)[:, None], cut, rate_hz)
        force *= truth.gain[rows, station, None]
        force += self._sensor.error(rows, station, cycles, draws[:, SCATTER_DRAWS:])
        force *= float(self._station_kn[station])
        return force
