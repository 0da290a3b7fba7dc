"""The agent's TOML file. It is strict: an unknown key or a wrong type is refused by name."""

import json
import tomllib
from pathlib import Path
from typing import Any

import charset_normalizer
from pydantic import Field, ValidationError, create_model

from edge_agent.errors import InputError
from edge_agent.messages.config_table import ConfigPath, Table
from edge_agent.messages.faults import name_faults
from edge_agent.messages.topics import Level
from edge_agent.messages.values import Name
from edge_agent.mqtt.settings import MqttSettings
from edge_agent.pipeline.settings import ToolSettings
from edge_agent.sources.base import SourceSettings, source_class
from edge_agent.store.settings import OutboxSettings

DEFAULT_TOOL = "default"
_LARGEST_BYTES = 4 * 2**20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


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
    with path.open("rb") as file:
        content = file.read(_LARGEST_BYTES + 1)
    text = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if text is None or len(content) > _LARGEST_BYTES:
        raise InputError(f"{path} is not a config: it is no text, or larger than {_LARGEST_BYTES >> 20} MB.")
    try:
        return parse_config(tomllib.loads(str(text)), path.absolute().parent)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = (
            " Write a path with / or in 'single quotes'."
            if "scape" in str(error) or "hex" in str(error)
            else ""
        )
        raise InputError(f"{path} is not valid TOML: {error}.{hint}") from None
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
            json.dumps({"state_dir": "state", **document}, default=str),
            strict=True,
            context={"folder": folder},
        )
    except ValidationError as error:
        raise InputError(name_faults(error)) from None
