"""Where the systemd unit expects a press's files."""

from pathlib import Path


def unit_state_dir(config_file: Path) -> Path | None:
    """The only folder that the unit lets the agent write to. None for a config that is not the unit's."""
    folder = config_file.absolute().parent
    if folder.parts[-2:] != ("etc", "presswear"):
        return None
    return folder.parents[1] / "var/lib/presswear" / config_file.stem
