"""The `[web]` table of the config."""

from edge_agent.messages.config_table import Table


class WebSettings(Table):
    enabled: bool = True
