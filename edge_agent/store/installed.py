"""Which bundles `bundle install` has put into the state folder, for the press and for single tools."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from edge_agent.errors import InputError
from edge_agent.store.files import write_whole

FORMAT_VERSION = 1
FOLDER = "bundles"
RECORD = "installed.json"
History = tuple[Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")], ...]  # bundle ids; the last is in use


class _Versioned(BaseModel):
    model_config = ConfigDict(frozen=True)

    format_version: int = FORMAT_VERSION


class Installed(_Versioned):
    """Where a method takes a tool, None is the press's bundle for the tools that have none."""

    press: History = ()
    tools: dict[str, History] = {}

    @classmethod
    def read(cls, state_dir: Path) -> Self:
        path = state_dir / FOLDER / RECORD
        try:
            content = path.read_bytes()
            if _Versioned.model_validate_json(content).format_version > FORMAT_VERSION:
                raise InputError(f"{path} needs a newer presswear.")
            return cls.model_validate_json(content)
        except FileNotFoundError:
            return cls()
        except ValidationError:
            raise InputError(f"{path} is damaged. Delete it, and install the bundles again.") from None

    def write(self, state_dir: Path) -> None:
        write_whole(state_dir / FOLDER / RECORD, self.model_dump_json().encode())

    def history(self, tool: str | None) -> tuple[str, ...]:
        return self.press if tool is None else self.tools.get(tool, ())

    def with_history(self, tool: str | None, history: tuple[str, ...]) -> Self:
        if tool is None:
            return self.model_copy(update={"press": history})
        tools = {name: each for name, each in (self.tools | {tool: history}).items() if each}
        return self.model_copy(update={"tools": tools})

    @property
    def ids(self) -> set[str]:
        return {*self.press, *(each for history in self.tools.values() for each in history)}
