"""A recording through kills of the broker and the agent, against an undisturbed run.

From the project's root: python -m benchmarks.delivery_kills [STROKES [KILLS [SEED]]]
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from edge_agent.readers.sidecar import Sidecar, write_sidecar
from edge_agent.simulator import Life, PressSettings
from tests.agent.rig import BUNDLE, EDGE_AGENT, write_config
from tests.mosquitto import DOCUMENTED_SETTINGS, Mosquitto, Subscriber, wait_until

PATIENCE_S = 1800


def record(path, strokes):
    life = Life(PressSettings(life_strokes=strokes, run_strokes=strokes), seed=1)
    rows = np.lib.format.open_memmap(path, "w+", np.float32, (strokes, life.row_samples))
    for at, samples in life.batches():
        rows[at] = samples[:, 0]
    rows.flush()
    described = {"sample_rate_hz": life.signal.sample_rate_hz, "layout": "rows", "unit": "kN"}
    write_sidecar(path, Sidecar(format_version=1, simulated=True, **described))
    return life.row_samples / life.signal.sample_rate_hz


def committed(folder):
    try:
        return json.loads((folder / "state" / "seq").read_text())["seq"]["stroke"]
    except (OSError, ValueError):
        return 0


def deliver(folder, source, strokes, kills, seed, broker_settings):
    """Returns the strokes in the order of their first arrival, and how many arrived in all."""
    with Mosquitto(folder / "broker", broker_settings) as broker, Subscriber(broker.port) as mes:
        time.sleep(2.5 if kills else 0)  # until the broker has saved the subscription
        config = write_config(folder, source, {"url": broker.url}, model=str(BUNDLE), new_tool=True)
        log = (folder / "agent.log").open("ab")
        agents = [subprocess.Popen([*EDGE_AGENT, "run", "--config", config], stderr=log)]

        def moments(chance):
            for stroke in sorted(chance.sample(range(1, strokes * 9 // 10), kills)):
                wait_until(lambda at=stroke: committed(folder) >= at, PATIENCE_S)
                time.sleep(chance.uniform(0, 0.2))
                yield

        def kill_agents(chance):
            for _ in moments(chance):
                assert agents[-1].poll() is None, "The agent ended before it could be killed."
                agents[-1].kill()
                agents[-1].wait()
                agents.append(subprocess.Popen(agents[0].args, stderr=log))

        def kill_brokers(chance):
            for _ in moments(chance):
                assert committed(folder) < strokes, "The recording ended before the broker was killed."
                broker.kill()
                time.sleep(chance.uniform(0, 0.5))
                broker.start()
                time.sleep(chance.uniform(0, 1.5))

        try:
            with ThreadPoolExecutor() as pool:
                killers = enumerate((kill_agents, kill_brokers))
                for job in [pool.submit(killer, random.Random(2 * seed + n)) for n, killer in killers]:
                    job.result()
            assert agents[-1].wait(PATIENCE_S) == 0, (folder / "agent.log").read_text()
        finally:
            agents[-1].kill()
            log.close()
        mes.publish("end", b"end")  # it queues behind all that the broker still holds
        wait_until(lambda: mes.received[-1][0] == "end", PATIENCE_S)
        arrived = mes.messages("stroke")
        return list({message["id"]: message for message in arrived}.values()), len(arrived)


def compare(folder, strokes, kills, seed=1, strokes_per_s=500, broker_settings=DOCUMENTED_SETTINGS):
    stroke_s = record(folder / "life.npy", strokes)
    source = {"kind": "file", "path": str(folder / "life.npy")}
    calm, _ = deliver(folder / "calm", source, strokes, 0, seed, broker_settings)
    paced = source | {"speed": stroke_s * strokes_per_s}
    rough, arrived = deliver(folder / "rough", paced, strokes, kills, seed, broker_settings)
    seqs, expected = [message["seq"] for message in rough], {m["seq"]: measured(m) for m in calm}
    return {
        "strokes": len(calm),
        "missing": len(set(range(1, strokes + 1)) - set(seqs)),
        "out_of_order": int(np.count_nonzero(np.diff(seqs) < 0)),
        "seq_used_twice": len(seqs) - len(set(seqs)),
        "other_than_undisturbed": sum(measured(m) != expected.get(m["seq"]) for m in rough),
        "duplicates": arrived - len(rough),
        "final_wear_um": [run[-1]["wear"]["value"] for run in (calm, rough)],
    }


def measured(message):
    return message["stroke"], message["force"], {**message["wear"], "life": None}, message["quality"]


if __name__ == "__main__":
    numbers = [int(text) for text in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as scratch:
        found = compare(Path(scratch), *numbers, *(100_000, 20)[len(numbers) :])
    print(json.dumps(found, indent=2))
    sys.exit(
        any(found[key] for key in ("missing", "out_of_order", "seq_used_twice", "other_than_undisturbed"))
    )
