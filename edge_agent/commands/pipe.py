"""`-` in the place of a file, for commands that run over ssh."""

from typing import IO

from edge_agent.errors import InputError

PIPE = "-"


def piped(stream: IO[bytes]) -> IO[bytes]:
    if stream.isatty():
        raise InputError("- needs a pipe or a file, not a terminal. Use ssh without -t.")
    return stream
