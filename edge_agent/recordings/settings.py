"""The `[recordings]` table of the config."""

from edge_agent.messages.config_table import Table


class RecordingSettings(Table):
    enabled: bool = True
