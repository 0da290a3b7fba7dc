"""Force alone, camera alone and both, on simulated lives through `step` with the bundles in models/.

python benchmarks/fusion.py [--lives N] [--every STROKES] [--seed FIRST]
"""

import argparse
from pathlib import Path

import numpy as np

from edge_agent.bundle import load_bundle
from edge_agent.pipeline import Setup, new_tool, standing, step
from edge_agent.pipeline.settings import ToolSettings
from edge_agent.results import Alarm
from edge_agent.simulator import Life, PressSettings
from edge_agent.simulator.parts import render_stroke
from edge_agent.types import Cut, PartSeen

MODELS = Path(__file__).parents[1] / "models"
SENSORS = ("force", "camera", "fused")
STARTS = {"new": 0.0, "half life": 0.5}


def follow(bundle, signal, strokes, sightings, first, sensors, every):
    """Value, low and high after each stroke from `first` on, and how often `sensors_disagree` was raised."""
    force, vision = (
        bundle.force if sensors != "camera" else None,
        bundle.vision if sensors != "force" else None,
    )
    setup = Setup(signal, ToolSettings(), force, vision, simulated_photos=True)
    state, figures, alarms = new_tool("die", "life", new=first == 0), [], 0
    for number, stroke in enumerate(strokes[first:], first + 1):
        results = step(setup, state, stroke) if force else []
        if vision and number in sightings:
            cut = Cut(number, "die", "life", state.stroke) if force else None
            part = PartSeen(stroke.time_s, sightings[number], vision.id, cut, 0 if force else every)
            results += step(setup, state, part)
        wear = results[0].wear if results else standing(setup, state)[0]
        figures.append((wear.value, wear.low, wear.high))
        alarms += sum(isinstance(r, Alarm) and r.name == "sensors_disagree" and r.active for r in results)
    return np.array(figures, float), alarms


def measure(bundle, process, seed, every):
    """For each start: (sensors, 3) of squared error, coverage and width; the strokes left out; the alarms."""
    life = Life(PressSettings(process=process), seed)
    strokes, numbers = list(life.strokes()), range(every, len(life) + 1, every)
    sightings = {number: bundle.vision.see(render_stroke(life.truth, seed, number)) for number in numbers}
    found = {}
    for start, share in STARTS.items():
        first = int(share * len(life))
        runs = [follow(bundle, life.signal, strokes, sightings, first, each, every) for each in SENSORS]
        value, low, high = np.array([figures for figures, _ in runs]).transpose(2, 0, 1)
        truth, known = life.truth.radius_um[first:, 0], np.isfinite(value).all(axis=0)
        scores = (value - truth) ** 2, (low <= truth) & (truth <= high), high - low
        found[start] = np.array(scores)[..., known].mean(axis=2).T, np.mean(~known), runs[-1][1]
    return found, [bool(sighting.quality) for sighting in sightings.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lives", type=int, default=20, help="of each process")
    parser.add_argument("--every", type=int, default=10, help="strokes from photo to photo")
    parser.add_argument("--seed", type=int, default=500, help="of the first life")
    options = parser.parse_args()
    print("Simulated. Each cell: RMSE in µm, share of strokes inside the 90 % interval, its width in µm.\n")
    print("| Process | Start | Force | Camera | Fused | Lives where fused is best | False disagreements |")
    print("| --- " * 7 + "|")
    flagged, left_out = [], []
    for number, process in enumerate(("fine", "shear")):
        bundle, first = load_bundle(MODELS / process), options.seed + number * options.lives
        lives = [measure(bundle, process, first + n, options.every) for n in range(options.lives)]
        flagged += [each for _, photos in lives for each in photos]
        for start in STARTS:
            scores, unknown, alarms = map(np.array, zip(*(found[start] for found, _ in lives), strict=True))
            cells = [f"{np.sqrt(s):.2f}, {100 * c:.0f} %, {w:.1f}" for s, c, w in scores.mean(axis=0)]
            best = np.sum(scores[:, :, 0].argmin(axis=1) == SENSORS.index("fused"))
            row = process, start, *cells, f"{best} of {options.lives}", str(alarms.sum())
            print(f"| {' | '.join(row)} |", flush=True)
            left_out += unknown.tolist()
    print(f"\n{sum(flagged)} of {len(flagged):,} sound photos were flagged.")
    print(f"{100 * np.mean(left_out):.1f} % of strokes are left out, since one of the three had no figure.")


if __name__ == "__main__":
    main()
