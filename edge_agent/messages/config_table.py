"""What the tables of the config share."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo


def _not_empty(text: object) -> object:
    """As a Path, an empty text would be the config's own folder."""
    if isinstance(text, str) and not text.strip():
        raise ValueError("must not be empty")
    return text


def _from_config_folder(path: Path, info: ValidationInfo) -> Path:
    if "\0" in str(path):
        raise ValueError("must not hold a NUL character")
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / path


# A relative one starts at the config file.
ConfigPath = Annotated[Path, BeforeValidator(_not_empty), AfterValidator(_from_config_folder)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)
