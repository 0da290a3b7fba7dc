"""The fastest devices into `edge-agent run` and Mosquitto, with a bundle, at 1,000 strokes a minute.

The press is simulated and the devices are fakes. Every sample that reaches the detector goes into a checksum,
which is compared with the press's. From the project's root:
python -m benchmarks.acquisition_load [SECONDS [dataq|labamp...]]
"""

import atexit
import json
import sys
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np

from benchmarks.process import cpu_s

# Channels, the rate of each, and the fake's own buffer. DATAQ's is reported as 16 kB; Kistler's is not known.
DEVICES = {"dataq": (8, 20_000, 16_384), "labamp": (4, 100_000, 1 << 20)}
TAPE_STROKES = 300


def counting_agent(kn_per_count, tally_path):
    """The agent's own command, with a checksum in front of the detector."""
    from edge_agent.cli import main
    from edge_agent.force.detect import Detector
    from edge_agent.types import Block

    feed, tally = Detector.feed_placed, [(0, 0)]

    def counted(detector, event):
        if isinstance(event, Block):
            counts = np.rint(event.samples / float(kn_per_count)).astype("<i2", order="C")
            tally[0] = tally[0][0] + len(counts), zlib.crc32(counts, tally[0][1])
        return feed(detector, event)

    Detector.feed_placed = counted
    atexit.register(lambda: Path(tally_path).write_text(json.dumps(tally[0])))
    del sys.argv[1:4]
    main()


def checksum(tape, first, scans):
    total, rows = 0, np.ascontiguousarray(tape.counts[:, :-1])
    while scans:
        piece = rows[first % len(rows) :][:scans]
        total, first, scans = zlib.crc32(piece, total), 0, scans - len(piece)
    return total


def measure(folder, kind, seconds):
    from tests.sources.bench import KN_PER_COUNT, Fake, Tape, steady_press
    from tests.sources.shop import compare, gaps, running, train, wait_for_strokes

    channels, rate_hz, buffer_bytes = DEVICES[kind]
    press = steady_press(stations=channels, sample_rate_hz=rate_hz, strokes_per_minute=1000, life_strokes=600)
    bundle = train(folder, press)
    tape = Tape(folder / "tape.npy", press.model_copy(update={"wear_rate": 0.0, "run_strokes": TAPE_STROKES}))
    command = [sys.executable, "-m", __spec__.name, "--agent", str(KN_PER_COUNT), folder / "tally"]
    with Fake(kind, folder, tape, buffer_bytes=buffer_bytes) as fake:
        with running(folder, fake, bundle, command) as (agent, mes):
            wait_for_strokes(mes, 20)
            began_s, began_cpu_s = time.monotonic(), cpu_s(agent)
            time.sleep(seconds)
            share = (cpu_s(agent) - began_cpu_s) / (time.monotonic() - began_s)
            (turns, found), unobserved = compare(fake, mes), gaps(mes)
        first = fake.get("starts")[0]
    scans, total = json.loads((folder / "tally").read_text())
    intact = total == checksum(tape, first, scans) and scans >= seconds * rate_hz
    made = max(turns) - min(turns) + 1
    with_wear = sum(stroke["wear"]["value"] is not None for stroke in turns.values())
    print(
        f"{kind}, {channels} x {rate_hz} Hz for {seconds:g} s: {scans * channels:,} samples, "
        f"{'the same as' if intact else 'NOT THE SAME AS'} the press's; {found['strokes']} of {made} strokes "
        f"({with_wear} with wear), {len(found['false'])} false; gaps: {[gap[2] for gap in unobserved]}; "
        f"the agent took {100 * share:.1f} % of one core",
        flush=True,
    )
    kept_up = made >= seconds * press.strokes_per_minute / 60
    return intact and kept_up and found["strokes"] == made and not (found["false"] or unobserved)


def main(seconds="600", *kinds):
    print("Simulated press, fake devices.")
    passed = []
    for kind in kinds or DEVICES:
        with tempfile.TemporaryDirectory() as folder:
            passed.append(measure(Path(folder), kind, float(seconds)))
    return not all(passed)


if __name__ == "__main__":
    sys.exit(counting_agent(*sys.argv[2:4]) if sys.argv[1:2] == ["--agent"] else main(*sys.argv[1:]))
