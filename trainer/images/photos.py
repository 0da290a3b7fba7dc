"""A data set of photos, ready to train on."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge_agent.errors import InputError
from edge_agent.types import Floats, Ints
from edge_agent.vision.framing import Framing
from edge_agent.vision.guards import Guards, look
from trainer.images.crops import CropFile, choose_framing, decode, fingerprint
from trainer.images.index import Listing
from trainer.images.labels import Labels, read_labels
from trainer.images.listing import list_photos
from trainer.images.options import PhotoReading
from trainer.images.split import Split, find_copies, join, split

_MOST_FAULTY = 0.1  # of the files: more is no accident


@dataclass(frozen=True)
class PhotoSet:
    """Each array has a row for every file, of which only the `usable` count."""

    files: list[Path]
    crops: CropFile
    labels: Labels
    truth: Floats
    groups: Ints
    grouped_by: str
    usable: Ints
    framing: Framing
    guards: Guards
    quantity: str
    simulated: bool
    fingerprint: str
    copies: int
    left_out: list[str]  # a sentence for each

    def split(self, seed: int) -> Split:
        classes = self.labels.classes(self.truth)
        parts = split(self.groups, classes, self.usable, seed, self.grouped_by)
        untrained = sorted(set(range(len(self.labels.names))) - set(classes[parts.training]))
        if untrained and self.labels.values is None:
            raise InputError(
                f"The class {self.labels.names[untrained[0]]!r} has too few pictures: none is left to train "
                f"on. Each class needs at least three, not of the same {self.grouped_by}."
            )
        return parts

    def describe(self) -> list[str]:
        count = len(np.unique(self.groups[self.usable]))
        groups = "lives" if self.grouped_by == "life" else "parts"
        pictures = f"{len(self.usable):,} {'simulated ' * self.simulated}pictures of {count:,} {groups}"
        copies = f" Pairs of copies, which never lie on both sides: {self.copies:,}." * bool(self.copies)
        return [f"{pictures}, split by {self.grouped_by}.{copies}", self.labels.describe()]


class Labelled(NamedTuple):
    listing: Listing
    labels: Labels
    truth: Floats


def label_photos(data: Path, reading: PhotoReading) -> Labelled:
    """Opens no picture, so that a fault in DATA is told at once."""
    listing = list_photos(data, reading)
    if listing.unit and reading.unit not in (None, "none", listing.unit):
        raise InputError(f"--unit says {reading.unit}, but the labels in {data} are in {listing.unit}.")
    texts = [photo.label for photo in listing.photos]
    return Labelled(listing, *read_labels(texts, reading.unit or listing.unit))


def load_photos(labelled: Labelled, reading: PhotoReading, size_px: int, work: Path) -> PhotoSet:
    listing, labels, truth = labelled
    files = [photo.file for photo in listing.photos]
    framing = choose_framing(files, size_px, reading.region, measuring=labels.values is not None)
    crops, faults = decode(files, framing, work)
    if len(faults) > max(1, _MOST_FAULTY * len(files)):
        raise InputError(f"{len(faults)} of {len(files)} pictures are of no use. {faults[min(faults)]}")

    looks = {number: look(crops[number]) for number in range(len(files)) if number not in faults}
    guards = Guards.learn(np.array(list(looks.values())))
    for number, seen in looks.items():
        if flaw := guards.flaw(seen):
            faults[number] = f"{files[number]} is {flaw}, far beyond the other pictures."
    usable = np.array([number for number in looks if number not in faults])

    groups: Ints = np.unique([photo.group for photo in listing.photos], return_inverse=True)[1]
    copies = find_copies(crops, usable)
    if listing.grouped_by == "life":  # lives are too few to merge for the sake of a picture
        for first, second in copies[groups[copies[:, 0]] != groups[copies[:, 1]]]:
            faults[int(second)] = f"{files[second]} is a copy of {files[first]}, in another life."
        usable = np.setdiff1d(usable, list(faults))
    else:
        groups = join(groups, copies)
    return PhotoSet(
        files,
        crops,
        labels,
        truth,
        groups,
        listing.grouped_by,
        usable,
        framing,
        guards,
        reading.quantity or listing.quantity or ("worn_area" if labels.unit == "pct" else "edge_radius"),
        listing.simulated,
        fingerprint(files, framing),
        len(copies),
        [faults[number] for number in sorted(faults)],
    )
