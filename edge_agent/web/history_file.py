"""Keeps the history across a restart. It is only for the eye, so no fault of the file stops anything."""

import json
import logging
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.plain import from_plain, to_plain
from edge_agent.store.files import write_whole
from edge_agent.web.history import History

log = logging.getLogger(__name__)
FILE, FORMAT = "page-history.json", 1


class HistoryFile:
    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / FILE
        self.problem: str | None = None  # the file is a newer version's, and stays untouched
        self.history = self._read()
        self._written = self._encode()

    def save(self) -> None:
        if self.problem is None and (content := self._encode()) != self._written:
            try:
                write_whole(self._path, content)
                self._written = content
            except OSError as error:
                log.warning("The page's history cannot be saved: %s.", error.strerror)

    def _read(self) -> History:
        document = None
        try:
            document = json.loads(self._path.read_bytes())
            return from_plain(History, document, {}, FORMAT, FILE)
        except FileNotFoundError:
            pass
        except (OSError, ValueError, InputError) as error:
            found = document.get("format") if isinstance(document, dict) else None
            if isinstance(found, int) and found > FORMAT:
                self.problem = f"The page saves no history: {error}"
            else:
                log.warning("The page's history begins anew, since it cannot be read: %s", error)
        return History()

    def _encode(self) -> bytes:
        return json.dumps(to_plain(self.history, FORMAT)[0], separators=(",", ":")).encode()
