"""The keys that every live source has, and the scaling from volts to kN."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from edge_agent.force.detect.limits import HIGHEST_RATE_HZ
from edge_agent.messages.config_table import Table
from edge_agent.messages.values import Name
from edge_agent.sources.base import SourceSettings
from edge_agent.types import MAX_CHANNELS

AMPLIFIER_VOLTS = 10.0  # a charge amplifier's output at the end of its range
Factor = Annotated[float, Field(ge=1e-9, le=1e9)]


class Channel(Table):
    name: Name
    input: NonNegativeInt
    kn_per_volt: Factor | None = None
    range_kn: Factor | None = None
    sensitivity_pc_per_n: float | None = None  # its sign is ignored, since the amplifier inverts
    range_pc: Factor | None = None
    polarity: Literal[1, -1] = 1
    calibration: Factor = 1.0
    full_scale_volts: Factor = AMPLIFIER_VOLTS  # where the amplifier or the converter clips

    @property
    def nominal_kn_per_volt(self) -> float:
        """Before polarity and calibration."""
        match self.kn_per_volt, self.range_kn, self.range_pc, self.sensitivity_pc_per_n:
            case float(kn_per_volt), None, None, None:
                return kn_per_volt
            case None, float(range_kn), None, None:
                return range_kn / AMPLIFIER_VOLTS
            case None, None, float(range_pc), float(sensitivity) if sensitivity:
                return range_pc / abs(sensitivity) / 1000 / AMPLIFIER_VOLTS
        raise ValueError("give one of kn_per_volt, range_kn, or sensitivity_pc_per_n with range_pc")

    @property
    def gain_kn_per_volt(self) -> float:
        return self.polarity * self.calibration * self.nominal_kn_per_volt

    @property
    def full_scale_kn(self) -> float:
        return abs(self.gain_kn_per_volt) * self.full_scale_volts

    @model_validator(mode="after")
    def _has_a_scale(self) -> Self:
        if not 1e-6 <= self.full_scale_kn <= 1e9:
            raise ValueError("this scaling gives a range that no force sensor has")
        return self


class Cam(Table):
    input: NonNegativeInt


class LiveSettings(SourceSettings):
    sample_rate_hz: float = Field(ge=100, le=HIGHEST_RATE_HZ)
    channels: tuple[Channel, ...] = Field(min_length=1, max_length=MAX_CHANNELS)
    cam: Cam | None = None
    rate_tolerance_pct: float = Field(default=2.0, ge=0.5, le=5)

    @property
    def inputs(self) -> list[int]:
        """The device's analog inputs, in the order of the columns that a driver yields."""
        return [channel.input for channel in self.channels] + ([self.cam.input] if self.cam else [])

    @property
    def actual_rate_hz(self) -> float:
        """What the device makes of `sample_rate_hz`."""
        return self.sample_rate_hz

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        if len({channel.name.casefold() for channel in self.channels}) < len(self.channels):
            raise ValueError("two channels have the same name")
        if len(set(self.inputs)) < len(self.inputs):
            raise ValueError("an input is used twice")
        return self
