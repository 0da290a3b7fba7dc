"""The agent's TOML file. It is strict: an unknown key or a wrong type is refused by name."""

import json
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError, create_model

from edge_agent.cameras.base import CameraSettings, camera_class
from edge_agent.errors import InputError
from edge_agent.messages.config_table import ConfigPath, Table
from edge_agent.messages.faults import name_faults
from edge_agent.messages.topics import Level
from edge_agent.messages.values import Name
from edge_agent.mqtt.settings import MqttSettings
from edge_agent.pipeline.settings import ToolSettings
from edge_agent.recordings.settings import RecordingSettings
from edge_agent.service.config_file import DEFAULTS, read_document
from edge_agent.sources.base import NO_SOURCE, SourceSettings, source_class
from edge_agent.store.settings import OutboxSettings
from edge_agent.web.settings import WebSettings

DEFAULT_TOOL = "default"


class ToolConfig(ToolSettings):
    model: ConfigPath | None = None


class Config(Table):
    press: Level
    state_dir: ConfigPath
    model: ConfigPath | None = None
    tool: Name = DEFAULT_TOOL  # mounted at the very first start
    new_tool: bool = False
    source: SourceSettings = SourceSettings(kind=NO_SOURCE)
    camera: CameraSettings | None = None
    mqtt: MqttSettings | None = None
    outbox: OutboxSettings = OutboxSettings()
    recordings: RecordingSettings = RecordingSettings()
    web: WebSettings = WebSettings()
    tools: dict[Name, ToolConfig] = Field(default_factory=dict)

    @property
    def has_force(self) -> bool:
        return self.source.kind != NO_SOURCE


def load_config(path: Path) -> Config:
    document = read_document(path)
    try:
        return parse_config(document, path.absolute().parent)
    except InputError as error:
        raise InputError(f"{path}: {error}.") from None


def parse_config(document: dict[str, Any], folder: Path) -> Config:
    devices: dict[str, Any] = {
        key: (find(table.get("kind")).Settings, ...)
        for key, find in (("source", source_class), ("camera", camera_class))
        if isinstance(table := document.get(key), dict)
    }
    model = create_model("Config", __base__=Config, **devices)
    try:
        # By way of JSON, where strict validation still takes a list for a tuple and a text for a path.
        config = model.model_validate_json(
            json.dumps(DEFAULTS | document, default=str),
            strict=True,
            context={"folder": folder},
        )
    except ValidationError as error:
        raise InputError(name_faults(error)) from None
    if not (config.has_force or config.camera):
        raise InputError("source: is missing. A press needs a [source], a [camera] or both")
    return config
