"""The optional `<name>.json` beside a recording, which says what the file itself cannot."""

import json
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError, model_validator

from edge_agent.errors import InputError
from edge_agent.readers.contents import Layout
from edge_agent.readers.formats import run_name

FORMAT_VERSION = 1
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Sidecar(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format_version: PositiveInt
    sample_rate_hz: Positive | None = None
    layout: Layout | None = None
    channels: tuple[str, ...] | None = None  # every column but a time or row number, the cam included
    cam: str | int | None = None
    unit: str | None = None
    full_scale: Positive | tuple[Positive, ...] | None = None  # in the file's unit; one, or one a column
    start_time: str | None = None  # of the first sample
    simulated: bool = False
    strokes: tuple[PositiveInt, ...] | None = None  # each row's number in its life

    @model_validator(mode="after")
    def _strokes_rise(self) -> Self:
        if any(later <= earlier for earlier, later in pairwise(self.strokes or ())):
            raise ValueError("the numbers in 'strokes' must rise")
        return self


def sidecar_path(recording: Path) -> Path:
    return recording.absolute().parent / f"{run_name(recording)}.json"


def read_sidecar(recording: Path) -> Sidecar | None:
    path = sidecar_path(recording)
    if not path.is_file():
        return None
    try:
        fields = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if isinstance(version, int | float) and version > FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}, which needs a newer presswear.")
    try:
        return Sidecar.model_validate(fields)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc'][:1])) or 'file'}: {e['msg']}" for e in error.errors()[:3])
        raise InputError(f"{path} is not a valid sidecar ({'; '.join(faults)}).") from error


def write_sidecar(recording: Path, sidecar: Sidecar) -> None:
    with sidecar_path(recording).open("x", encoding="utf-8") as file:
        file.write(sidecar.model_dump_json(exclude_none=True) + "\n")
