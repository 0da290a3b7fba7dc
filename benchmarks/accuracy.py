"""Accuracy through `trainer fit`, `trainer export` and `edge-agent replay`, with default settings.

python benchmarks/accuracy.py [outside] [milling] [rates] [stations] [long] [faults]

`outside` and `milling` need PRESSWEAR_DATA. The other parts use the project's simulator.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from edge_agent.simulator.truth import FAULTS

LIMIT_UM = 200
BIN = Path(sys.executable).parent
FIELDS = ("value", "low", "high", "remaining_strokes", "index")
SIMULATED_KINDS = {"empty": "empty_stroke"}


def trainer(*arguments):
    done = subprocess.run(
        [BIN / "trainer", *map(str, arguments)], capture_output=True, text=True, check=False
    )
    if done.returncode:
        sys.exit(done.stderr)


def train(data, work, *options):
    trainer("fit", data, "--out", work / "run", *options)
    trainer("export", work / "run", "--out", work / "bundle")
    return work / "bundle"


def replay(file, *options):
    """Each wear field as (strokes, stations), with NaN for null, and each stroke's kinds of anomaly."""
    rows, kinds = [], []
    command = [BIN / "edge-agent", "replay", file, *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        for message in map(json.loads, process.stdout):
            rows.append(
                [[wear[field] for field in FIELDS] for wear in message.get("stations", [message["wear"]])]
            )
            kinds.append(tuple(each["kind"] for each in message["anomalies"]))
    if process.returncode:
        sys.exit(f"replay failed on {file}")
    return dict(zip(FIELDS, np.array(rows, dtype=float).transpose(2, 0, 1), strict=True)), kinds


def inspections(data):
    with (data / "inspections.csv").open() as file:
        return list(csv.reader(file))


def counter(data, station=None):
    """The straight line through the training lives, with their inspections joined: slope and intercept."""
    header, *rows = inspections(data)
    rows = [row for row in rows if station is None or row[header.index("station")] == station]
    strokes, wear = [], []
    for run in {row[0] for row in rows}:
        at, measured = np.array(
            [(row[header.index("stroke")], row[-1]) for row in rows if row[0] == run], float
        ).T
        strokes.append(np.linspace(1, at[-1], 100))
        wear.append(np.interp(strokes[-1], at, measured))
    return np.polyfit(np.concatenate(strokes), np.concatenate(wear), 1)


def rms(misses):
    """The root of the mean of the lives' mean squares. A withheld value makes it NaN."""
    return np.sqrt(np.mean([np.mean(miss**2) for miss in misses]))


def print_scores(name, lives, line, station=0):
    """`lives` holds pairs of replayed figures and true wear."""
    pairs = [({field: got[field][:, station] for field in FIELDS}, truth[:, station]) for got, truth in lives]
    error = rms(got["value"] - truth for got, truth in pairs)
    counted = rms(np.polyval(line, np.arange(1, len(truth) + 1)) - truth for _, truth in pairs)
    covered = np.mean([np.mean((got["low"] <= truth) & (truth <= got["high"])) for got, truth in pairs])
    width = np.mean([np.mean(got["high"] - got["low"]) for got, _ in pairs])
    text = f"{name}: RMSE {error:.1f} µm (counter {counted:.1f}), covered {covered:.1%}, width {width:.1f} µm"
    ends = [(got, int(np.argmax(truth >= LIMIT_UM))) for got, truth in pairs if truth.max() >= LIMIT_UM]
    if ends:
        at = [(got, end, int(share * end)) for got, end in ends for share in (0.5, 0.7, 0.9)]
        own = np.mean([abs(got["remaining_strokes"][i] - (end - i)) / end for got, end, i in at])
        counted_end = (LIMIT_UM - line[1]) / line[0]
        counted = np.mean([abs(max(0, counted_end - i) - (end - i)) / end for _, end, i in at])
        text += f", remaining off by {own:.1%} of life (counter {counted:.1%})"
    print(text, flush=True)


def outside(work):
    root = Path(os.environ["PRESSWEAR_DATA"])
    for process, rate_hz in (("fine", 1000), ("shear", 10_000)):
        folder, reading = root / "synthetic-lives" / process, ("--layout", "rows", "--sample-rate", rate_hz)
        model = ("--model", train(folder / "train", work, *reading, "--wear-limit", LIMIT_UM))
        lives, halves, anomalies, rises = {}, [], [], {}
        for file in sorted((folder / "test").iterdir()):
            truth = np.load(folder / "truth" / file.name)[:, None]
            got, kinds = replay(file, *reading, *model, "--new-tool")
            lives[file.stem] = got, truth
            anomalies.append(np.mean([bool(each) for each in kinds]))
            rises[file.stem] = np.nanmax(replay(file, *reading)[0]["index"])
            if file.stem != "no-wear":
                np.save(work / "half.npy", np.load(file)[len(truth) // 2 :])
                halves.append(
                    replay(work / "half.npy", *reading, *model)[0]["value"] - truth[len(truth) // 2 :]
                )
        name, line = f"synthetic {process}", counter(folder / "train")
        print_scores(f"{name}, no wear", [lives.pop("no-wear")], line)
        print_scores(name, list(lives.values()), line)
        print(
            f"  joined at half life: RMSE {rms(halves):.1f} µm; anomalies: at most "
            f"{max(anomalies):.2%} of a life"
        )
        print(
            f"  highest index without a bundle: {rises.pop('no-wear'):.1f} without wear, worn "
            f"{min(rises.values()):.1f} to {max(rises.values()):.1f}"
        )
    _, kinds = replay(root / "measured" / "profiles.csv", "--layout", "rows", "--sample-rate", 1000)
    print("measured profiles: anomalies at", [number for number, each in enumerate(kinds, 1) if each])


def milling(work):
    folder, reading = (
        Path(os.environ["PRESSWEAR_DATA"]) / "milling-wear",
        ("--layout", "rows", "--sample-rate", 300),
    )
    (header, *rows), errors = inspections(folder), []
    for file in sorted(folder.glob("*.npy")):
        others = work / file.stem
        others.mkdir()
        for other in set(folder.glob("*.npy")) - {file}:
            (others / other.name).symlink_to(other)
        (others / "inspections.csv").write_text(
            "\n".join(",".join(r) for r in [header, *rows] if r[0] != file.stem)
        )
        got, _ = replay(file, *reading, "--model", train(others, work, *reading), "--new-tool")
        misses = [
            got["value"][int(stroke) - 1, 0] - float(wear) for run, stroke, wear in rows if run == file.stem
        ]
        errors.append(rms([np.array(misses)]))
        print(f"measured milling, {file.stem} left out: RMSE {errors[-1]:.1f} µm", flush=True)
    print(f"measured milling: mean {np.mean(errors):.1f} µm")


def simulated(work, process, *options):
    """Gives each life's file and truth, and removes the files afterwards."""
    with tempfile.TemporaryDirectory(dir=work) as folder:
        trainer("simulate", "--out", folder, "--process", process, *options)
        for file in sorted(Path(folder).glob("*.npy")):
            yield file, np.load(Path(folder) / "truth" / f"{file.stem}.npz")


def simulated_trial(work, training, cases, stations=1):
    for process in ("fine", "shear"):
        data = work / process
        trainer("simulate", "--out", data, "--process", process, "--stations", stations, *training)
        bundle = train(data, work, "--wear-limit", LIMIT_UM)
        for name, options in cases.items():
            lives, false_alarms, strokes = [], 0, 0
            for file, truth in simulated(work, process, "--stations", stations, "--seed", 1, *options):
                got, kinds = replay(file, "--model", bundle, "--new-tool")
                lives.append((got, truth["radius_um"]))
                false_alarms, strokes = false_alarms + sum(map(bool, kinds)), strokes + len(kinds)
            for station in range(stations):
                label = f"station{station + 1}" if stations > 1 else None
                print_scores(f"simulated {process}, {label or name}", lives, counter(data, label), station)
            print(f"  false anomalies: {false_alarms} in {strokes:,} strokes", flush=True)


def rates(work):
    simulated_trial(
        work, (), {f"wear rate {rate}": ("--lives", 6, "--wear-rate", rate) for rate in (0, 0.5, 1, 2)}
    )


def stations(work):
    simulated_trial(work, (), {"": ("--lives", 6)}, stations=3)


def long(work):
    life = ("--strokes", 300_000)
    simulated_trial(work, (*life, "--keep-every", 100), {"300,000 strokes": (*life, "--lives", 3)})


def faults(work):
    """As on a press: a continuous signal with a cam, in which the stop before a new coil can be seen."""
    options = ("--lives", 15, "--fault-rate", 0.02, "--layout", "stream", "--cam", "--seed", 2)
    for process in ("fine", "shear"):
        injected = caught = named = good = false_alarms = 0
        for file, truth in simulated(work, process, *options):
            for found, code in zip(replay(file)[1], truth["fault"][:, 0], strict=True):
                if code:
                    injected, caught = injected + 1, caught + bool(found)
                    named += SIMULATED_KINDS.get(FAULTS[code], FAULTS[code]) in found
                else:
                    good, false_alarms = good + 1, false_alarms + bool(found)
        print(
            f"simulated {process}: {caught} of {injected} faults caught (teach-in too), {named} named rightly"
        )
        print(f"  false anomalies: {false_alarms} in {good:,} strokes", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (outside, milling, rates, stations, long, faults)}
    for chosen in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[chosen](Path(scratch))
