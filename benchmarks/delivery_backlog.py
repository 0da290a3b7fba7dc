"""Drains a backlog to `mosquitto_sub` while a simulated press makes 1,000 strokes a minute.

From the project's root: python -m benchmarks.delivery_backlog [MESSAGES]
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.process import resident_mb
from edge_agent.bundle import load_force
from edge_agent.messages.stroke import stroke_message
from edge_agent.pipeline import Setup, new_tool, step
from edge_agent.pipeline.settings import ToolSettings
from edge_agent.simulator import Life, PressSettings
from edge_agent.store.settings import OutboxSettings
from edge_agent.store.store import Store
from tests.agent.rig import BUNDLE, EDGE_AGENT, ask_agent, write_config
from tests.mosquitto import DOCUMENTED_SETTINGS, Mosquitto, wait_until

STROKES_PER_S = 1000 / 60
STEADY_PRESS = {
    "kind": "simulator",
    "life_strokes": 100_000,
    "speed": 20.0,  # the simulated press makes 50 strokes a minute
    "disturbances": {"stops": False, "speed_changes": False},
}


def fill(state_dir, count):
    life = Life(PressSettings(), seed=1)
    setup, tool = Setup(life.signal, ToolSettings(), load_force(BUNDLE)), new_tool("old", "0" * 16, new=True)
    results = [step(setup, tool, stroke)[0] for stroke in life.strokes()]
    with closing(Store(state_dir, OutboxSettings())) as store:
        for seq in range(1, count + 1):
            message = stroke_message(
                results[seq % len(results)], press="p7", message_id=f"old-{seq}", seq=seq
            )
            store.append("stroke", message.encode())
            if seq % 1000 == 0 or seq == count:
                store.commit()


def drain(folder, count):
    fill(folder / "state", count)
    stored_bytes = (folder / "state" / "agent.db").stat().st_size
    with (
        Mosquitto(folder / "broker", DOCUMENTED_SETTINGS) as broker,
        (folder / "received").open("w") as received,
    ):
        listen = ["mosquitto_sub", "-L", f"{broker.url}/presswear/v1/p7/stroke", "-q", "1", "-c", "-i", "mes"]
        subprocess.run([*listen, "-E"], check=True)  # makes the session
        config = write_config(folder, STEADY_PRESS, {"url": broker.url}, model=str(BUNDLE), new_tool=True)
        mes = subprocess.Popen(listen, stdout=received)
        agent = subprocess.Popen([*EDGE_AGENT, "run", "--config", config], stderr=subprocess.DEVNULL)
        try:
            wait_until((folder / "state" / "control.sock").exists)
            began, memory_mb = time.monotonic(), []
            while (status := ask_agent(folder, "status").status).health.outbox.waiting > 10:
                time.sleep(0.5)
                memory_mb.append(resident_mb(agent))
            seconds = time.monotonic() - began
            time.sleep(3)
        finally:
            for process in (agent, mes):
                process.terminate()
                process.wait()
    with (folder / "received").open() as lines:
        seqs = [json.loads(line)["seq"] for line in lines]
    return {
        "backlog": count,
        "stored_bytes_a_message": round(stored_bytes / count),
        "complete_and_in_order": seqs[: status.state.seq] == list(range(1, status.state.seq + 1)),
        "seconds": round(seconds, 1),
        "times_as_fast_as_the_press": round(count / seconds / STROKES_PER_S),
        "live_strokes_a_minute": round(60 * status.state.stroke / seconds),
        "resident_mb_by_quarter": [memory_mb[n * len(memory_mb) // 4 - 1] for n in range(1, 5)],
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        found = drain(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
    print(json.dumps(found, indent=2))
    sys.exit(not found["complete_and_in_order"] or found["times_as_fast_as_the_press"] < 100)
