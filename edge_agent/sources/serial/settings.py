"""The description of a serial stream, which is all that the source knows of the device."""

from typing import Literal, Self, TypeAlias

from pydantic import Field, NonNegativeInt, model_validator

from edge_agent.acquisition import LiveSettings
from edge_agent.acquisition.settings import Factor
from edge_agent.messages.config_table import ConfigPath, Table

FieldKind: TypeAlias = Literal[
    "int8", "uint8", "int16", "uint16", "int24", "uint24", "int32", "uint32", "float32",
    "counter8", "counter16", "counter32", "sum8", "xor8", "skip8",
]  # fmt: skip
VALUES = ("int", "uint", "float")
CHECKSUMS = ("sum", "xor")
MOST_FIELDS = 64


def family(field: str) -> str:
    return field.rstrip("0123456789")


def size_bytes(field: str) -> int:
    return int(field.removeprefix(family(field))) // 8


class TextFormat(Table):
    columns: int = Field(ge=1, le=MOST_FIELDS)
    line_bytes: int = Field(ge=2, le=1024)  # the longest line, with its ending
    delimiter: Literal[",", ";", " ", "\t"] = ","
    line_end: Literal["\n", "\r"] = "\n"  # the first also reads CR LF
    counter_column: NonNegativeInt | None = None
    counter_wraps_at: int = Field(default=2**32, ge=16, le=2**32)

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.line_bytes < 2 * self.columns:
            raise ValueError(f"{self.columns} columns take at least {2 * self.columns} line_bytes")
        if (self.counter_column or 0) >= self.columns:
            raise ValueError(f"counter_column must be 0 to {self.columns - 1}")
        return self


class FrameFormat(Table):
    sync: str = Field(pattern=r"^([0-9A-Fa-f]{2} ?){1,8}$")  # the bytes that begin each frame
    fields: tuple[FieldKind, ...] = Field(min_length=1, max_length=MOST_FIELDS)
    byte_order: Literal["little", "big"] = "little"

    @property
    def frame_bytes(self) -> int:
        return len(bytes.fromhex(self.sync)) + sum(map(size_bytes, self.fields))

    def count(self, families: tuple[str, ...]) -> int:
        return sum(family(field) in families for field in self.fields)

    @model_validator(mode="after")
    def _can_be_found(self) -> Self:
        if self.count(("counter",)) > 1 or self.count(CHECKSUMS) > 1:
            raise ValueError("a frame has at most one counter and one checksum")
        if len(bytes.fromhex(self.sync)) == 1 and not self.count((*CHECKSUMS, "counter")):
            raise ValueError(
                "a steady value can pass for a sync of one byte; add a byte, counter or checksum"
            )
        return self


class SerialSettings(LiveSettings):
    port: ConfigPath
    baud: int = Field(ge=300, le=100_000_000)
    parity: Literal["none", "even", "odd"] = "none"
    stop_bits: Literal[1, 2] = 1
    text: TextFormat | None = None
    frame: FrameFormat | None = None
    volts_per_count: Factor = 1.0
    zero_count: float = Field(default=0.0, ge=-(2**32), le=2**32)
    start_command: str = Field(default="", max_length=256)
    stop_command: str = Field(default="", max_length=256)
    start_delay_s: float = Field(default=0.0, ge=0, le=4)

    @property
    def scan_bytes(self) -> int:
        if self.text and not self.frame:
            return self.text.line_bytes
        if self.frame and not self.text:
            return self.frame.frame_bytes
        raise ValueError("describe the stream with either text or frame")

    @model_validator(mode="after")
    def _can_be_carried(self) -> Self:
        bits = self.scan_bytes * (1 + 8 + (self.parity != "none") + self.stop_bits)
        if bits * self.sample_rate_hz > self.baud:
            raise ValueError(
                f"{self.baud} baud carry at most {self.baud // bits} such scans a second; "
                f"sample_rate_hz needs {bits * self.sample_rate_hz:.0f} baud"
            )
        values = self.frame.count(VALUES) if self.frame else self.text.columns if self.text else 0
        if max(self.inputs) >= values:
            raise ValueError(f"a scan has {values} values, and the inputs count them from 0")
        if self.text and self.text.counter_column in self.inputs:
            raise ValueError("the counter's column is no input")
        # A default of 10 V on a 3.3 V converter would hide every clipped stroke.
        if not all("full_scale_volts" in channel.model_fields_set for channel in self.channels):
            raise ValueError("each channel needs full_scale_volts: how far from zero this device clips")
        return self
