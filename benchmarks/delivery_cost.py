"""What a stroke costs at 1,000 a minute: bytes written to disk, memory, and the time to a subscriber.

From the project's root: python -m benchmarks.delivery_cost [SECONDS]
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

import numpy as np

from benchmarks.delivery_backlog import STEADY_PRESS, resident_mb
from tests.agent.rig import BUNDLE, EDGE_AGENT, write_config
from tests.mosquitto import DOCUMENTED_SETTINGS, Mosquitto, Subscriber, wait_until

STROKES_A_DAY = 1000 * 60 * 24


def written_bytes(process):
    """Without the file system's own journal."""
    return int(re.search(r"\nwrite_bytes: (\d+)", Path(f"/proc/{process.pid}/io").read_text())[1])


def measure(folder, seconds):
    delays_s = []

    def on_stroke(_client, _data, message):
        # The simulator stamps a stroke as it hands it to the pipeline, and the stamp drops parts of a ms.
        delays_s.append(time.time() - datetime.fromisoformat(json.loads(message.payload)["time"]).timestamp())

    with Mosquitto(folder / "broker", DOCUMENTED_SETTINGS) as broker, Subscriber(broker.port) as mes:
        mes.client.message_callback_add("presswear/v1/p7/stroke", on_stroke)
        config = write_config(folder, STEADY_PRESS, {"url": broker.url}, model=str(BUNDLE), new_tool=True)
        with subprocess.Popen([*EDGE_AGENT, "run", "--config", config], stderr=subprocess.DEVNULL) as agent:
            try:
                wait_until(lambda: len(delays_s) > 50)
                delays_s.clear()
                before = written_bytes(agent)
                time.sleep(seconds)
                bytes_a_stroke = (written_bytes(agent) - before) / len(delays_s)
                return {
                    "strokes": len(delays_s),
                    "bytes_a_stroke": round(bytes_a_stroke),
                    "gb_a_day": round(bytes_a_stroke * STROKES_A_DAY / 1e9, 1),
                    "delay_ms_median_and_p99": np.round(np.quantile(delays_s, [0.5, 0.99]) * 1e3, 1).tolist(),
                    "resident_mb": resident_mb(agent),
                }
            finally:
                agent.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(
        dir="/var/tmp"
    ) as scratch:  # /tmp may be in memory, where nothing is counted
        print(
            json.dumps(
                measure(Path(scratch).absolute(), float(sys.argv[1]) if sys.argv[1:] else 60), indent=2
            )
        )
