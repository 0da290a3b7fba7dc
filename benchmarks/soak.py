"""A million simulated strokes through `edge-agent run`, as fast as it takes them, to Mosquitto.

Camera, recorder and page are on. From the project's root: python -m benchmarks.soak [STROKES]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.process import cpu_s, open_files, resident_mb
from tests.agent.rig import BUNDLE, EDGE_AGENT, ask_agent, write_config
from tests.mosquitto import DOCUMENTED_SETTINGS, Mosquitto, wait_until

_PARTS = 10
_PHOTO_EVERY = 200


def main(strokes):
    life = {
        "kind": "simulator",
        "life_strokes": min(strokes, 1_000_000),
        "run_strokes": strokes + strokes // 20,
    }
    with (
        tempfile.TemporaryDirectory(dir="/var/tmp") as name,
        Mosquitto(Path(name) / "b", DOCUMENTED_SETTINGS) as broker,
    ):
        folder = Path(name)
        keys = {"model": str(BUNDLE), "new_tool": True, "camera": life | {"every": _PHOTO_EVERY}}
        config = write_config(folder, life | {"speed": 1e9}, {"url": broker.url}, **keys)
        with subprocess.Popen([*EDGE_AGENT, "run", "-c", config], stderr=subprocess.DEVNULL) as agent:
            try:
                wait_until((folder / "state" / "control.sock").exists, 60)
                print(
                    "| Strokes | Resident, MB | Open files | CPU a stroke, ms | Unsent |\n"
                    + "| --- " * 5
                    + "|"
                )
                seq, spent_s = 0, cpu_s(agent)
                for part in range(1, _PARTS + 1):
                    before = seq, spent_s
                    while seq < part * strokes // _PARTS:
                        time.sleep(0.5)
                        status = ask_agent(folder, "status").status
                        seq, spent_s = status.state.seq, cpu_s(agent)
                    each_ms = 1e3 * (spent_s - before[1]) / max(1, seq - before[0])
                    print(
                        f"| {seq:,} | {resident_mb(agent):.0f} | {open_files(agent)} | {each_ms:.2f} "
                        f"| {status.health.outbox.waiting} |",
                        flush=True,
                    )
            finally:
                agent.terminate()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
