"""Finds a device's driver by its `kind`, so that other packages can add their own."""

from importlib.metadata import entry_points
from typing import Any

from edge_agent.errors import InputError


def load_driver(table: str, kind: object) -> Any:
    """`table` is the config's, source or camera."""
    known = entry_points(group=f"presswear.{table}s")
    if not isinstance(kind, str) or kind not in known.names:
        raise InputError(f"{table}.kind: must be one of {', '.join(sorted(known.names))}")
    return known[kind].load()
