"""What the config says about one tool."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

MAX_STATIONS = 32

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Limits(BaseModel):
    """Wear limits, in the unit of the tool's bundle."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    wear_limit: Positive | None = None
    wear_warning: Positive | None = None
    index_warning: Positive | None = None

    @model_validator(mode="after")
    def _warning_comes_first(self) -> Self:
        if self.wear_limit and self.wear_warning and self.wear_warning >= self.wear_limit:
            raise ValueError("wear_warning must be below wear_limit")
        return self


class StationSettings(Limits):
    """One punch. Limits that it leaves out are the tool's."""

    channels: tuple[str, ...] = ()  # none named means all
    window: tuple[float, float] = (0.0, 1.0)  # shares of the stroke

    @model_validator(mode="after")
    def _window_is_inside(self) -> Self:
        start, stop = self.window
        if not (start >= 0 and start + 0.05 <= stop <= 1):
            raise ValueError("window must be two shares of the stroke from 0 to 1, at least 0.05 apart")
        return self


class ToolSettings(Limits):
    teach_strokes: int = Field(default=20, ge=5, le=200)
    peak_limit_pct: Positive = 6.0
    envelope_pct: Positive = 10.0
    coil_step_pct: Positive = 22.0
    friction_limit_pct: Positive = 30.0
    camera_station: str | None = None  # whose cut the camera sees; needed where there are several
    stations: dict[str, StationSettings] = Field(default_factory=dict, max_length=MAX_STATIONS)
