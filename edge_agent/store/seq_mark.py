"""A small file that keeps `seq` from ever being used twice.

Messages are sent before the database reaches the disk, and the database can be damaged. So the newest
numbers are also noted here, and this file is flushed before they get RESERVE ahead of what it holds on disk.
"""

import json
import os
from functools import cache
from pathlib import Path

from edge_agent.errors import InputError

FORMAT_VERSION = 1
FILE_NAME = "seq"
RESERVE = 100
_SECTOR_BYTES = 512  # written whole or not at all, and in place, so a full disk is no obstacle
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


@cache
def boot_id() -> str:
    """Where the system has none, every start counts as a new boot, which is the safe side."""
    return _BOOT_ID.read_text().strip() if _BOOT_ID.exists() else os.urandom(8).hex()


class SeqMark:
    def __init__(self, folder: Path) -> None:
        path = folder / FILE_NAME
        self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        self._flushed: dict[str, int] = {}
        self._noted: dict[str, int] = {}
        self.found: dict[str, int] = {}  # the newest numbers of the run before
        self.exact = False  # whether that run can have sent no higher ones
        try:
            mark = json.loads(os.pread(self._file, _SECTOR_BYTES, 0))
            if mark["format_version"] > FORMAT_VERSION:
                os.close(self._file)
                raise InputError(f"{path} needs a newer presswear.")
            self.exact, self.found = mark["closed"] or mark["boot"] == boot_id(), dict(mark["seq"])
        except (ValueError, KeyError, TypeError):
            pass  # a first start, or damage: the database's numbers count, with the reserve added

    def note(self, newest: dict[str, int], *, closed: bool = False) -> None:
        """Call this before any of these messages is sent."""
        mark = {"format_version": FORMAT_VERSION, "boot": boot_id(), "closed": closed, "seq": newest}
        os.pwrite(self._file, json.dumps(mark).encode().ljust(_SECTOR_BYTES), 0)
        self._noted = dict(newest)
        self.flush(-1 if closed else RESERVE)

    def flush(self, allowed_ahead: int = RESERVE // 2) -> None:
        """From any thread. Called in good time, it spares `note` the wait."""
        noted = self._noted
        if any(seq > self._flushed.get(topic, -RESERVE - 1) + allowed_ahead for topic, seq in noted.items()):
            os.fsync(self._file)
            self._flushed = noted

    def close(self) -> None:
        os.close(self._file)
