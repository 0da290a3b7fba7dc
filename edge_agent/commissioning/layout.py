"""Where the systemd unit expects a press's files, and which files it can read."""

import os
import pwd
from collections.abc import Iterable
from pathlib import Path

from edge_agent.store.files import as_user

UNIT_USER = "presswear"
_HIDDEN = ("/home", "/root", "/tmp", "/var/tmp")  # by ProtectHome and PrivateTmp


def unit_state_dir(config_file: Path) -> Path | None:
    """The only folder that the unit lets the agent write to. None for a config that is not the unit's."""
    folder = config_file.absolute().parent
    if folder.parts[-2:] != ("etc", "presswear"):
        return None
    return folder.parents[1] / "var/lib/presswear" / config_file.stem


def closed_to_unit(paths: Iterable[Path]) -> list[Path]:
    """What exists for root but not for the service. Only root can tell, and only once the user exists."""
    try:
        user = pwd.getpwnam(UNIT_USER)
    except KeyError:
        return []
    if os.geteuid() != 0:
        return []
    real = {path: path.resolve() for path in paths if path.exists()}
    with as_user(user.pw_uid, user.pw_gid):
        return [
            path
            for path, target in real.items()
            if any(map(target.is_relative_to, _HIDDEN)) or not os.access(target, os.R_OK, effective_ids=True)
        ]
