"""Reading the config file, with no import that would slow the CLI's short commands."""

import re
import tomllib
from pathlib import Path
from typing import Any

import charset_normalizer

from edge_agent.errors import InputError

_LARGEST_BYTES = 4 * 2**20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Text pasted from a web page has no-break spaces. Those within a quoted value are the user's own.
_BEFORE_QUOTES = re.compile(r"(?m)^[^\n\"'#]+")
DEFAULTS = {"state_dir": "state"}


def read_document(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        content = file.read(_LARGEST_BYTES + 1)
    text = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if text is None or len(content) > _LARGEST_BYTES:
        raise InputError(f"{path} is not a config: it is no text, or larger than {_LARGEST_BYTES >> 20} MB.")
    try:
        lines = re.sub(r"\r\n?", "\n", str(text))
        return tomllib.loads(_BEFORE_QUOTES.sub(lambda start: start[0].replace("\xa0", " "), lines))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = " Write a path with / or in 'single quotes'." if "\\" in str(text) else ""
        raise InputError(f"{path} is not valid TOML: {error}.{hint}") from None


def find_state_dir(path: Path) -> Path:
    """The rest of the file is not checked, so the running agent can be reached while it is being edited."""
    state_dir = (DEFAULTS | read_document(path))["state_dir"]
    if not isinstance(state_dir, str) or "\0" in state_dir or not state_dir.strip():
        raise InputError(f"{path}: state_dir: must be a path, and not empty.")
    return path.absolute().parent / state_dir
