"""A run of either kind as a JSON document and its arrays."""

import json
import zipfile
from pathlib import Path
from typing import TypeVar

import numpy as np

from edge_agent.bundle.manifest import ARRAYS
from edge_agent.errors import InputError
from edge_agent.plain import check_format, from_plain, to_plain
from trainer.output import npz_bytes

T = TypeVar("T")


def stored_run(run: object, file: str, version: int) -> dict[str, bytes]:
    document, arrays = to_plain(run, version)
    return {ARRAYS: npz_bytes(arrays), file: json.dumps(document).encode()}


def read_run(kind: type[T], folder: Path, file: str, version: int, command: str) -> T:
    what = f"The run {folder}"
    if not (folder / file).is_file():
        raise InputError(
            f"{folder} is not a run: it has no {file}. A run is what `trainer {command}` writes."
        )
    try:
        document = json.loads((folder / file).read_bytes())
        check_format(document, version, what)
        with np.load(folder / ARRAYS, allow_pickle=False) as arrays:
            return from_plain(kind, document, dict(arrays), version, what)
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{what} is damaged ({error}). Run `trainer {command}` again.") from None
