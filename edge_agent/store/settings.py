"""The `[outbox]` table of the config."""

from pydantic import Field

from edge_agent.messages.config_table import Table


class OutboxSettings(Table):
    max_mb: int = Field(default=6000, ge=1)  # 72 hours at 1,000 strokes a minute, with 8 stations
    keep_hours: float = Field(default=24.0, ge=0)  # after the broker's acknowledgement
