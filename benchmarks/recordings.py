"""What the recorder writes and costs at a fast press with long strokes, on a clock that strokes move.

python -m benchmarks.recordings [HOURS] [MAX_MB]. The strokes are copies of one, and the disk is real.
"""

import logging
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from edge_agent.recordings import layout
from tests.recordings.shop import Die, Shop

STROKES_A_MINUTE = 1000
SAMPLES = np.random.default_rng(0).normal(size=(8, 12_000))


def timed(work, spent_s):
    def wrapped(*arguments):
        began_s = time.thread_time()
        work(*arguments)
        spent_s[work.__name__] += time.thread_time() - began_s

    return wrapped


def main(hours=24.0, max_mb=4000):
    logging.disable()
    strokes, spent_s = int(hours * 60 * STROKES_A_MINUTE), {"hear": 0.0, "work": 0.0}
    with tempfile.TemporaryDirectory() as folder:
        with Shop(Path(folder) / "p1", die=Die(8), recordings={"max_mb": int(max_mb)}) as shop:
            shop.recorder.hear = timed(shop.recorder.hear, spent_s)
            shop.recorder.work = timed(shop.recorder.work, spent_s)
            shop.rush(strokes, SAMPLES, period_s=60 / STROKES_A_MINUTE)
        health, pieces = shop.recorder.health(), layout.pieces_in(shop.folder / shop.life)
    holes = np.diff([each.first for each in pieces if each.kind in ("strokes", "end")])
    print(f"{strokes:,} strokes in {hours:g} h, {strokes * SAMPLES.size * 4 / 1e9:,.0f} GB as float32.")
    print(f"Written {health.written_bytes / 1e6:,.0f} MB, kept {health.used_bytes / 1e6:,.0f} MB.")
    print(
        f"{len(holes) + 1} runs, at a median of {np.median(holes):,.0f} and at most {holes.max():,} strokes."
    )
    for name, thread in (("hear", "pipeline"), ("work", "recorder")):
        print(f"CPU a stroke in the {thread}'s thread: {1e6 * spent_s[name] / strokes:.1f} µs.")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
