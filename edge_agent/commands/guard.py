"""Runs a command line so that what a user can cause ends in a sentence and an exit code."""

import sys

import typer

from edge_agent.errors import InputError

EXIT_BAD_INPUT = 2  # as for a wrong option
EXIT_SYSTEM_ERROR = 1
EXIT_INTERRUPTED = 130


def run_guarded(app: typer.Typer) -> None:
    """typer ends a closed pipe quietly. Any other exception is a bug and keeps its traceback."""
    try:
        app()
    except InputError as error:
        _fail(f"Error: {error}", EXIT_BAD_INPUT)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        _fail(f"Error: {where}{error.strerror or error}.", EXIT_SYSTEM_ERROR)
    except SystemExit as leaving:
        if leaving.code != EXIT_INTERRUPTED:  # typer's answer to Ctrl-C
            raise
        _fail("Interrupted.", EXIT_INTERRUPTED)


def _fail(sentence: str, code: int) -> None:
    print(sentence, file=sys.stderr)
    sys.exit(code)
