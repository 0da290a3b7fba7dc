"""The three networks on rendered parts of the paper's 16 radii, in int8 in the agent's runtime.

python benchmarks/parts.py [NETWORK...] [--parts N] [--work FOLDER]

Each goes through `trainer fit-images` and `trainer export`, and is scored on parts of another seed.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from itertools import groupby
from pathlib import Path
from unittest.mock import patch

import numpy as np

from edge_agent.bundle import load_vision
from edge_agent.simulator import optics
from edge_agent.simulator.parts import render_part
from edge_agent.vision.pictures import read_picture

# From a random start the usual epochs, and V1's usual 224 px, would take hours on one core.
OPTIONS = {
    "mobilenet-v2": (),
    "mobilenet": ("--weights", "none", "--size", "128", "--epochs", "24"),
    "paper-cnn": ("--epochs", "24"),
}
TEST_PARTS = 25  # of each radius
MAGNIFICATIONS = (0.7, 0.8, 0.9, 1.1, 1.25, 1.4)


def trainer(*words):
    command = [Path(sys.executable).parent / "trainer", *map(str, words)]
    return subprocess.run(command, stdout=sys.stderr, check=False).returncode == 0


def scores(sightings, labels):
    """A flagged picture counts as a wrong label, and has no error."""
    right = np.mean([seen.label == label for seen, label in zip(sightings, labels, strict=True)])
    value, low, high = np.array([(seen.value, seen.low, seen.high) for seen in sightings], float).T
    truth_mm, sound = np.array([float(label.removesuffix("mm")) for label in labels]), np.isfinite(value)
    miss_mm, covered = np.abs(value - truth_mm), (low <= truth_mm) & (truth_mm <= high)
    errors = (f"{miss_mm[sound & within].mean():.3f}" for within in (True, truth_mm <= 0.3, truth_mm >= 0.6))
    return f"{100 * right:.1f} %", *errors, f"{100 * covered[sound].mean():.0f} %", str(np.sum(~sound))


def rows(network, work):
    run, bundle = work / f"{network}-run", work / f"{network}-bundle"
    if not bundle.exists():
        fitted = trainer(
            "fit-images", work / "training", "--out", run, "--network", network, *OPTIONS[network]
        )
        if not (fitted and trainer("export", run, "--out", bundle)):
            yield ("not exported: see above",)
            return
    vision, parts = load_vision(bundle), []
    with (work / "test" / "index.csv").open() as index:
        for (_, label), views in groupby(csv.DictReader(index), lambda row: (row["part"], row["label"])):
            parts.append((label, [vision.examine(read_picture(work / "test" / v["image"])) for v in views]))
    singles = [(label, [view]) for label, views in parts for view in views]
    for name, cases in (("1", singles), ("4", parts)):
        yield name, *scores([vision.conclude(views) for _, views in cases], [label for label, _ in cases])


def flagged_share(vision, magnification):
    """Of 200 parts through another lens, which is not how training makes its changes of scale."""
    with patch.multiple(optics, _X_MM=optics._X_MM / magnification, _Y_MM=optics._Y_MM / magnification):
        pictures = [render_part(4 * number, 700_000 + number) for number in range(200)]
    return np.mean([bool(vision.see(picture).quality) for picture in pictures])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", help=f"of {', '.join(OPTIONS)}; all by default")
    parser.add_argument("--parts", type=int, default=30, help="of each radius, to train on")
    parser.add_argument("--work", type=Path, help="keeps pictures and bundles, and uses those that it holds")
    options = parser.parse_args()
    if unknown := set(options.networks) - set(OPTIONS):
        parser.error(f"there is no network {min(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        for seed, (name, parts) in enumerate((("training", options.parts), ("test", TEST_PARTS))):
            if not (work / name).exists():
                trainer("simulate-parts", "--out", work / name, "--parts", parts, "--seed", seed)
        print("Simulated parts. Errors are mean absolute errors in mm.\n")
        print("| Network | Views | Right | Error | To 0.3 mm | From 0.6 mm | In 90 % interval | Flagged |")
        print("| --- " * 8 + "|")
        for network in options.networks or OPTIONS:
            for row in rows(network, work):
                print(f"| `{' '.join((network, *OPTIONS[network]))}` | {' | '.join(row)} |", flush=True)
        print("\n| Flagged at a magnification of |", " | ".join(map(str, MAGNIFICATIONS)), "|")
        print("| --- " * (1 + len(MAGNIFICATIONS)) + "|")
        for bundle in sorted(work.glob("*-bundle")):
            vision = load_vision(bundle)
            shares = (f"{100 * flagged_share(vision, each):.0f} %" for each in MAGNIFICATIONS)
            print(f"| `{bundle.name.removesuffix('-bundle')}` | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
