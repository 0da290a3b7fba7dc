"""The libraries of the `formats` extra: named when they are missing, and their errors as sentences."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge_agent.errors import InputError


@contextmanager
def library_errors(path: Path, kind: str) -> Iterator[None]:
    """Parsers meet a damaged file with any exception, from `struct.error` to `KeyError`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{path} needs the library {error.name}, from the extra 'formats'. "
            'In the checkout: pip install ".[formats]"'
        ) from error
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from error
        detail = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"{path} is truncated, damaged or no {kind} file ({detail}).") from error
