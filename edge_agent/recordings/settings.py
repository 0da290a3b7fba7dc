"""The `[recordings]` table of the config."""

from pydantic import Field

from edge_agent.messages.config_table import Table

MB = 10**6


class RecordingSettings(Table):
    enabled: bool = True
    max_mb: int = Field(default=4000, ge=1)
    daily_mb: int = Field(default=2000, ge=1)  # written, which is what wears flash
    keep_free_mb: int = Field(default=500, ge=100)  # of the disk, for the outbox and the system
    frame_every: int = Field(default=10, ge=0)  # photos; 0 records none
    quantity: str | None = Field(default=None, pattern=r"^[a-z][a-z0-9_]{0,63}$")  # that `inspect` reports
