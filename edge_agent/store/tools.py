"""Tool states in the store and in export files."""

import base64
import hashlib
import io
import json
from datetime import UTC, datetime
from typing import Any

import numpy as np

from edge_agent.errors import InputError
from edge_agent.messages.requests import ToolExport
from edge_agent.pipeline import ToolState, dump_state, load_state
from edge_agent.store.store import Store

EXPORT_VERSION = 1
Array = np.ndarray[Any, Any]


class Shelf:
    """Every tool that this press knows. A tool's arrays are written only when they have changed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._written: tuple[str, dict[str, Array]] | None = None  # of the tool that was saved last

    def save(self, state: ToolState, time_s: float) -> None:
        document, arrays = dump_state(state)
        before: dict[str, Array | None]
        if self._written and self._written[0] == state.name:
            before = dict(self._written[1])
        else:
            before = dict.fromkeys((self._entry(state.name) or {}).get("arrays", ()))
        for name in before.keys() - arrays.keys():
            self._store.put(_array_key(state.name, name), None)
        for name, array in arrays.items():
            if before.get(name) is not array:
                self._store.put(_array_key(state.name, name), _to_npy(array))
        entry = {"arrays": list(arrays), "document": document, "used_s": round(time_s, 3)}
        self._store.put(f"tool/{state.name}", json.dumps(entry, separators=(",", ":")).encode())
        self._written = (state.name, arrays)

    def forget_written(self) -> None:
        """After damage to the database, so that the next `save` writes everything."""
        self._written = None

    def load(self, name: str) -> ToolState | None:
        """None for a tool that is not known, or of which damage to the database took a part."""
        if (entry := self._entry(name)) is None:
            return None
        stored = {key: self._store.get(_array_key(name, key)) for key in entry["arrays"]}
        arrays = {key: _from_npy(value) for key, value in stored.items() if value}
        return load_state(entry["document"], arrays) if len(arrays) == len(stored) else None

    def last_used_s(self, name: str) -> float:
        return float((self._entry(name) or {}).get("used_s", 0))

    def _entry(self, name: str) -> dict[str, Any] | None:
        stored = self._store.get(f"tool/{name}")
        return json.loads(stored) if stored else None


def copy_state(state: ToolState) -> ToolState:
    document, arrays = dump_state(state)
    return load_state(json.loads(json.dumps(document)), arrays)


def export_state(state: ToolState, press: str, time_s: float) -> ToolExport:
    document, arrays = dump_state(state)
    text = json.dumps(document)  # as text, so that no JSON library on the way rounds its numbers
    encoded = {name: base64.b64encode(_to_npy(array)).decode() for name, array in arrays.items()}
    return ToolExport(
        format_version=EXPORT_VERSION,
        tool=state.name,
        press=press,
        time=datetime.fromtimestamp(time_s, UTC),
        document=text,
        arrays=encoded,
        sha256=_digest(state.name, text, encoded),
    )


def import_state(export: ToolExport) -> ToolState:
    if export.format_version > EXPORT_VERSION:
        raise InputError(
            f"The export has format version {export.format_version}, which needs a newer presswear."
        )
    if export.sha256 != _digest(export.tool, export.document, export.arrays):
        raise InputError("The export was changed or damaged: its checksum does not match. Export it again.")
    try:
        arrays = {name: _from_npy(base64.b64decode(text)) for name, text in export.arrays.items()}
        state = load_state(json.loads(export.document), arrays)
    except (ValueError, KeyError, TypeError, AttributeError, MemoryError, RecursionError) as error:
        raise InputError(f"The export holds no tool state ({type(error).__name__}).") from error
    if state.name != export.tool:
        raise InputError("The export holds the state of another tool than it names.")
    return state


def _array_key(tool: str, name: str) -> str:
    return f"array/{json.dumps([tool, name])}"


def _digest(tool: str, document: str, arrays: dict[str, str]) -> str:
    return hashlib.sha256(json.dumps([tool, document, arrays], sort_keys=True).encode()).hexdigest()


def _to_npy(array: Array) -> bytes:
    buffer = io.BytesIO()
    np.lib.format.write_array(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def _from_npy(stored: bytes) -> Array:
    return np.lib.format.read_array(io.BytesIO(stored), allow_pickle=False)
