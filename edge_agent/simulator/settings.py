"""What a user can choose about the simulated press."""

from typing import Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, model_validator

from edge_agent.types import MAX_CHANNELS

FaultKind: TypeAlias = Literal["double_sheet", "slug", "empty", "broken_punch"]

_USUAL_RATE_HZ = {"fine": 1000.0, "shear": 10_000.0}
_USUAL_STROKES_PER_MINUTE = {"fine": 50.0, "shear": 200.0}
_MOST_STROKES = 2_500_000
_FEWEST_SAMPLES_A_CYCLE = 40


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Disturbances(_Strict):
    """All that changes the signal and is not wear. Switching one off leaves the others as they were."""

    coil_changes: bool = True
    coil_variation: bool = True
    warm_up: bool = True
    oiler_faults: bool = True
    stops: bool = True
    speed_changes: bool = True
    remounting: bool = True
    jitter: bool = True
    drift: bool = True
    reset_jumps: bool = True
    noise: bool = True

    @classmethod
    def only(cls, *names: str) -> Self:
        return cls(**dict.fromkeys(cls.model_fields, False) | dict.fromkeys(names, True))


class InjectedFault(_Strict):
    kind: FaultKind
    stroke: int = Field(ge=1)
    # Left out, a fault of the strip meets every station, and a slug or a broken punch the first.
    channel: int | None = Field(default=None, ge=0)


class PressSettings(_Strict):
    process: Literal["fine", "shear"] = "fine"
    life_strokes: int = Field(default=3000, ge=300, le=1_000_000)  # of the usual tool, at wear_rate 1
    run_strokes: int | None = Field(default=None, ge=1, le=_MOST_STROKES)  # None: to just past the limit
    wear_rate: float = Field(default=1.0, ge=0, le=10)
    stations: int = Field(default=1, ge=1, le=MAX_CHANNELS)
    sample_rate_hz: float | None = Field(default=None, ge=100, le=100_000)  # None: the process's usual
    strokes_per_minute: float | None = Field(default=None, ge=10, le=1500)
    cam: bool = False
    disturbances: Disturbances = Disturbances()
    faults: tuple[InjectedFault, ...] = ()
    fault_rate: float = Field(default=0.0, ge=0, le=1)  # the share of strokes with a random fault
    fault_kinds: tuple[FaultKind, ...] = Field(default=("double_sheet", "slug", "empty"), min_length=1)

    @property
    def rate_hz(self) -> float:
        return self.sample_rate_hz or _USUAL_RATE_HZ[self.process]

    @property
    def cycle_samples(self) -> float:
        """At the set speed."""
        return self.rate_hz * 60 / (self.strokes_per_minute or _USUAL_STROKES_PER_MINUTE[self.process])

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.cycle_samples < _FEWEST_SAMPLES_A_CYCLE:
            raise ValueError(f"sample_rate_hz gives fewer than {_FEWEST_SAMPLES_A_CYCLE} samples a stroke")
        if self.run_strokes is None and 0 < self.wear_rate < self.life_strokes / _MOST_STROKES:
            raise ValueError(f"at this wear_rate a life lasts over {_MOST_STROKES:,} strokes")
        if any((fault.channel or 0) >= self.stations for fault in self.faults):
            raise ValueError(f"a fault's channel must be 0 to {self.stations - 1}")
        return self
