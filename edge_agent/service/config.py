"""The agent's TOML file. It is strict: an unknown key or a wrong type is refused by name."""

import json
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError, create_model

from edge_agent.errors import InputError
from edge_agent.messages.config_table import ConfigPath, Table
from edge_agent.messages.faults import name_faults
from edge_agent.messages.topics import Level
from edge_agent.messages.values import Name
from edge_agent.mqtt.settings import MqttSettings
from edge_agent.pipeline.settings import ToolSettings
from edge_agent.service.config_file import DEFAULTS, read_document
from edge_agent.sources.base import SourceSettings, source_class
from edge_agent.store.settings import OutboxSettings

DEFAULT_TOOL = "default"


class ToolConfig(ToolSettings):
    model: ConfigPath | None = None


class Config(Table):
    press: Level
    state_dir: ConfigPath
    model: ConfigPath | None = None
    tool: Name = DEFAULT_TOOL  # mounted at the very first start
    new_tool: bool = False
    source: SourceSettings
    mqtt: MqttSettings | None = None
    outbox: OutboxSettings = OutboxSettings()
    tools: dict[Name, ToolConfig] = Field(default_factory=dict)


def load_config(path: Path) -> Config:
    document = read_document(path)
    try:
        return parse_config(document, path.absolute().parent)
    except InputError as error:
        raise InputError(f"{path}: {error}.") from None


def parse_config(document: dict[str, Any], folder: Path) -> Config:
    source, model = document.get("source"), Config
    if isinstance(source, dict):
        settings = source_class(source.get("kind")).Settings
        model = create_model("Config", __base__=Config, source=(settings, ...))
    try:
        # By way of JSON, where strict validation still takes a list for a tuple and a text for a path.
        return model.model_validate_json(
            json.dumps(DEFAULTS | document, default=str),
            strict=True,
            context={"folder": folder},
        )
    except ValidationError as error:
        raise InputError(name_faults(error)) from None
