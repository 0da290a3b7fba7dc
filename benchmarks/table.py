"""What each benchmark yields, and how it is printed."""

import argparse
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Row(NamedTuple):
    what: str
    ours: str
    baseline: str = ""
    ratio: float | None = None  # how many times better ours is


def show(rows: Iterable[Row]) -> None:
    """As Markdown, and each row as soon as it is measured."""
    print("| What | presswear | The papers' stack | Ratio |\n| --- | --- | --- | --- |")
    for row in rows:
        ratio = "" if row.ratio is None else f"{row.ratio:.3g} x"
        print(f"| {row.what} | {row.ours} | {row.baseline} | {ratio} |", flush=True)


def main(parts: dict[str, Callable[[], Iterable[Row]]], description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; all by default")
    names = parser.parse_args().parts or list(parts)
    if unknown := [name for name in names if name not in parts]:
        parser.error(f"there is no part {unknown[0]}")
    show(row for name in names for row in parts[name]())
