"""Progress bars and remarks, on standard error."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import track

T = TypeVar("T")


def progress(items: Iterable[T], description: str) -> Iterator[T]:
    yield from track(items, description=escape(description), console=Console(stderr=True))
