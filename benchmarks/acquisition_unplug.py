"""Each source is unplugged and plugged in again, under `edge-agent run` with Mosquitto.

The press is simulated and the devices are fakes.
From the project's root: python -m benchmarks.acquisition_unplug [TIMES [KIND...]]
"""

import sys
import tempfile
from pathlib import Path

from tests.sources.bench import Tape, steady_press
from tests.sources.shop import LARGEST_JUMP_UM, train, unplug_and_plug

STROKES_A_TIME = 150  # so that the tool outlasts the run


def main(times="20", *kinds):
    times, failed = int(times), False
    press = steady_press(
        sample_rate_hz=10_000, strokes_per_minute=600, life_strokes=max(1500, STROKES_A_TIME * times)
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bundle, tape = train(folder, press), Tape(folder / "tape.npy", press)
        print(f"Simulated press, fake devices, each unplugged {times} times.")
        for kind in kinds or ("dataq", "labamp", "ni", "serial"):
            (folder / kind).mkdir()
            found = unplug_and_plug(folder / kind, kind, tape, bundle, times)
            print(
                f"{kind}: {times - len(found['unreported'])} outages reported, in {len(found['gaps'])} gaps; "
                f"{found['strokes']} strokes, {found['cut']} of them cut and flagged, "
                f"{len(found['false'])} false, {len(found['lost'])} lost outside a gap; "
                f"largest jump in wear {found['jump_um']:.2f} µm "
                f"(allowed: {LARGEST_JUMP_UM:g})",
                flush=True,
            )
            for stroke in found["false"]:
                print("False:", stroke)
            failed |= any(found[key] for key in ("unreported", "false", "lost"))
            failed |= found["jump_um"] >= LARGEST_JUMP_UM
    return failed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
