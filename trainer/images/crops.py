"""Decodes each photo once, into a file of crops at the network's size."""

import hashlib
import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from edge_agent.errors import InputError
from edge_agent.plain import from_plain, to_plain
from edge_agent.types import Ints, Pixels
from edge_agent.vision.framing import Framing
from edge_agent.vision.pictures import read_picture
from trainer.output import write_folder
from trainer.progress import progress

_FORMAT = 1
_MOST_THREADS = 4  # each holds a whole photo, several times over
_SAMPLED = 9


@dataclass(frozen=True)
class _Decoded:
    faults: dict[int, str]  # by the number of the file


@dataclass(frozen=True)
class CropFile:
    """(files, size, size, 3) on disk."""

    file: Path
    shape: tuple[int, ...]

    def mapped(self) -> Pixels:
        return np.asarray(np.memmap(self.file, np.uint8, "r", shape=self.shape))

    def __getitem__(self, numbers: int | Ints) -> Pixels:
        """Maps the file afresh, since a lasting map would grow to hold all of it in memory."""
        return np.array(self.mapped()[numbers])


Crops: TypeAlias = CropFile | Pixels


def choose_framing(
    files: Sequence[Path], size_px: int, region: tuple[int, int, int, int] | None, *, measuring: bool
) -> Framing:
    """The frame's shape matters where there is a region, or where lengths are read from the picture."""
    sizes = []
    for file in files[:: -(-len(files) // _SAMPLED)]:
        try:
            height, width, _ = read_picture(file).shape
        except InputError:
            continue  # `decode` names it
        sizes.append((width, height))
    whole = [size for size in sizes if region is None or size != region[2:]]
    usual = max(whole, key=whole.count, default=None)
    if region is None:
        return Framing(size_px, None, usual if measuring and len(set(sizes)) == 1 else None)
    x, y, width, height = region
    if min(width, height) < 16:
        raise InputError("The region must be at least 16 pixels wide and high.")
    if usual and (x + width > usual[0] or y + height > usual[1]):
        raise InputError(
            f"The region reaches outside the pictures, which have {usual[0]} x {usual[1]} pixels."
        )
    return Framing(size_px, region, usual)


def fingerprint(files: Sequence[Path], framing: Framing) -> str:
    stamps = [(str(f.resolve()), (s := f.lstat()).st_size, s.st_mtime_ns) for f in files]
    return hashlib.sha256(repr((stamps, framing)).encode()).hexdigest()[:16]


def decode(files: Sequence[Path], framing: Framing, work: Path) -> tuple[CropFile, dict[int, str]]:
    """With the fault of each file that gave none."""
    name = f"crops-{framing.size_px}-{fingerprint(files, framing)}"
    pixels, finished = work / f"{name}.bin", work / f"{name}.json"
    shape = (framing.size_px, framing.size_px, 3)
    if not finished.exists():
        work.mkdir(parents=True, exist_ok=True)
        for stale in work.glob(f"crops-{framing.size_px}-*"):
            stale.unlink()
        faults = {}
        pool = ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1))
        try:
            with pixels.open("wb") as out:
                crops = pool.map(lambda file: _picture(file, framing), files)
                for number in progress(range(len(files)), "Reading pictures"):
                    if isinstance(crop := next(crops), str):
                        faults[number], crop = crop, np.zeros(shape, np.uint8)
                    out.write(crop.tobytes())
        finally:
            pool.shutdown(cancel_futures=True)
        write_folder(work, {finished.name: json.dumps(to_plain(_Decoded(faults), _FORMAT)[0]).encode()})
    decoded = from_plain(_Decoded, json.loads(finished.read_bytes()), {}, _FORMAT, str(finished))
    return CropFile(pixels, (len(files), *shape)), decoded.faults


def _picture(file: Path, framing: Framing) -> Pixels | str:
    try:
        frame = read_picture(file)
    except InputError as error:
        return str(error)
    crop = framing.crop(frame)
    if crop is None:
        return f"{file} has {frame.shape[1]} x {frame.shape[0]} pixels, unlike the others."
    return framing.resize(crop)
