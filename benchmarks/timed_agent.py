"""The agent's own command, which notes when each block is handed on and which stroke it closes.

python -m benchmarks.timed_agent TIMES VISION_BUNDLE run --config FILE
"""

import atexit
import json
import sys
import time
from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge_agent.acquisition import LiveSource
from edge_agent.acquisition.backlog import Backlog
from edge_agent.cli import main
from edge_agent.service import setups
from edge_agent.types import Stroke

put, digest, prepare, load = Backlog.put, LiveSource._digest, LiveSource._prepare, setups.load_bundle
arrivals, closed, times = {}, deque(), []


def timed_put(backlog, item):
    arrivals[item.time_s] = time.time()
    put(backlog, item)


def timed_digest(source, item):
    while closed:  # a block later, when it no longer delays the stroke
        times.append(waits_s(*closed.popleft(), source.signal.sample_rate_hz))
    arrived_s = arrivals.pop(item.time_s, None)
    for event in digest(source, item):
        if isinstance(event, Stroke):
            closed.append((arrived_s, item, event))
        yield event


def waits_s(arrived_s, block, stroke, rate_hz):
    """The block's arrival, its last sample's age by then, and how long after the load that sample lay."""
    block_end_s = block.time_s + len(block.samples) / rate_hz
    force = np.abs(stroke.samples[0] - stroke.samples[0, 0])
    load_end_s = stroke.time_s + np.flatnonzero(force > 0.05 * force.max()).max(initial=0) / rate_hz
    return arrived_s, arrived_s - block_end_s, block_end_s - load_end_s


def marked_simulated(source, start):
    source.signal = replace(source.signal, simulated=True)  # so that a bundle of simulated lives is taken
    prepare(source, start)


if __name__ == "__main__":
    times_path, vision_bundle = sys.argv.pop(1), sys.argv.pop(1)
    Backlog.put, LiveSource._digest, LiveSource._prepare = timed_put, timed_digest, marked_simulated
    setups.load_bundle = lambda path, **_: replace(
        load(path, with_vision=False), vision=load(vision_bundle).vision
    )
    atexit.register(lambda: Path(times_path).write_text(json.dumps(times)))
    main()
