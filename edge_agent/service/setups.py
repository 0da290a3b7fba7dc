"""Every tool's bundle and limits, loaded at once, so that the pipeline's thread never waits for a bundle."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from edge_agent.bundle import Bundle, load_bundle
from edge_agent.errors import InputError
from edge_agent.pipeline import Setup
from edge_agent.service.config import Config, ToolConfig
from edge_agent.store.installed import FOLDER, Installed
from edge_agent.types import Signal


class Origin(NamedTuple):
    path: Path
    owner: str | None  # the tool whose own bundle it is; None for the press's
    installed: bool


def find_bundle(config: Config, installed: Installed, tool: str | None) -> Origin | None:
    """A tool's own comes before the press's, and an installed one before the config's."""
    for owner in (tool, None):
        if history := installed.history(owner):
            return Origin(config.state_dir / FOLDER / history[-1], owner, installed=True)
        if path := configured_bundle(config, owner):
            return Origin(path, owner, installed=False)
    return None


def configured_bundle(config: Config, tool: str | None) -> Path | None:
    return config.model if tool is None else config.tools.get(tool, ToolConfig()).model


def named_tools(config: Config, installed: Installed) -> list[str | None]:
    """None, the first, stands for all tools that have nothing of their own."""
    return [None, *sorted(config.tools.keys() | installed.tools.keys())]


def open_bundle(path: Path, *, with_vision: bool = True) -> Bundle:
    try:
        return load_bundle(path, with_vision=with_vision)
    except InputError:
        raise
    except Exception as error:  # LiteRT and numpy raise many kinds, and none may end a running agent
        raise InputError(f"The bundle {path} cannot be loaded: {error}.") from error


class Setups:
    def __init__(
        self, config: Config, signal: Signal, installed: Installed, tools: Iterable[str | None] = ()
    ) -> None:
        """For all tools, unless some are given."""
        self.by_tool: dict[str | None, Setup] = {}
        self.notes: list[str] = []
        self._models: dict[Path, Bundle] = {}
        for tool in tools or named_tools(config, installed):
            origin = find_bundle(config, installed, tool)
            bundle = self._model(origin, with_vision=bool(config.camera)) if origin else None
            try:
                self.by_tool[tool] = Setup(
                    signal,
                    config.tools.get(tool or "", ToolConfig()),
                    bundle.force if bundle and config.has_force else None,
                    bundle.vision if bundle else None,
                    simulated_photos=bool(config.camera and config.camera.simulated),
                )
            except InputError as error:
                raise InputError(f"tools.{tool}.{error}") from error
            if installed.history(tool) and configured_bundle(config, tool):
                self.notes.append(f"An installed bundle takes the place of the config's {_key(tool)}.")

    def of(self, tool: str | None) -> Setup:
        return self.by_tool.get(tool) or self.by_tool[None]

    def refuse_mismatch(self, before: "Setups | None" = None) -> None:
        """One that stood `before` is no reason to refuse new limits."""
        for tool, setup in self.by_tool.items():
            for mismatch in setup.mismatches:
                if not (before and mismatch in before.of(tool).mismatches):
                    raise InputError(mismatch if tool is None else f"Tool {tool}: {mismatch}")

    def _model(self, origin: Origin, *, with_vision: bool) -> Bundle:
        if origin.path not in self._models:
            try:
                self._models[origin.path] = open_bundle(origin.path, with_vision=with_vision)
            except InputError as error:
                if origin.installed:
                    raise InputError(f"{error} Use `bundle install` or `bundle rollback`.") from error
                raise InputError(f"{_key(origin.owner)}: {error}") from error
        return self._models[origin.path]


def _key(tool: str | None) -> str:
    return "model" if tool is None else f"tools.{tool}.model"
