"""600 frames a minute beside 1,000 strokes a minute, through `edge-agent run` and Mosquitto.

The press and its parts are simulated. A fake DATAQ gives the force, and another process drops pictures into a
folder, with jitter and with two of every five lost. Each picture bears its turn of the press in a corner,
which only this benchmark reads. From the project's root: python -m benchmarks.camera_load [SECONDS]
"""

import atexit
import json
import math
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.acquisition_load import cpu_s

BUNDLE = Path(__file__).parents[1] / "models" / "fine"
STROKES_PER_MINUTE, RATE_HZ, TAPE_STROKES = 1000, 20_000, 300
DELAY_S, JITTER_S = 0.150, 0.004  # two and a half strokes, and a standard deviation
LATE_SHARE, LATE_S = 0.02, (0.015, 0.035)  # of the frames are held up, by so much
MARK_BITS, PICTURES = 24, 40


def reading_agent(marks_path):
    """The agent's own command. It notes each photo's mark after the agent has chosen the photo's stroke."""
    from edge_agent.acquisition import LiveSource
    from edge_agent.cli import main
    from edge_agent.service.inbox import Inbox

    show, open_source, marks = Inbox.show, LiveSource.__init__, []

    def noted(inbox, part, pixels):
        if shown := show(inbox, part, pixels):
            mark = sum(int(bit & 1) << place for place, bit in enumerate(pixels[0, :MARK_BITS, 0]))
            marks.append((mark, part.cut.seq))
        return shown

    def simulated(source, settings):
        """A bundle from simulated strokes is refused for a device, and this one is a fake."""
        open_source(source, settings)
        source.signal = replace(source.signal, simulated=True)

    Inbox.show, LiveSource.__init__ = noted, simulated
    atexit.register(lambda: Path(marks_path).write_text(json.dumps(marks)))
    del sys.argv[1:3]
    main()


def smart_camera(folder, first_cut_s, cycle_s, seconds):
    """Returns how many frames it wrote, and the furthest that one was from its moment."""
    import cv2

    from edge_agent.simulator.parts import render_part

    chance, worst_s = np.random.default_rng(0), 0.0
    pictures = [render_part(30.0, seed) for seed in range(PICTURES)]
    first = int((time.time() + 1 - first_cut_s) / cycle_s)
    fives = range(first, first + round(seconds / cycle_s), 5)
    turns = [int(five + n) for five in fives for n in sorted(chance.choice(5, 3, replace=False))]
    for count, turn in enumerate(turns):
        pixels = pictures[count % PICTURES].copy()
        pixels[0, :MARK_BITS, 0] = pixels[0, :MARK_BITS, 0] & 0xFE | turn >> np.arange(MARK_BITS) & 1
        content, moment_s = cv2.imencode(".png", pixels)[1].tobytes(), first_cut_s + turn * cycle_s + DELAY_S
        late_s = chance.uniform(*LATE_S) if chance.random() < LATE_SHARE else chance.normal(0, JITTER_S)
        time.sleep(max(0.0, moment_s + late_s - time.time()))
        (path := folder / f"{chance.integers(2**60):x}.png").write_bytes(content)
        worst_s = max(worst_s, abs(path.stat().st_mtime - moment_s))
    return len(turns), worst_s


def measure(folder, seconds):
    from edge_agent.simulator import PressSettings
    from tests.agent.rig import ask_agent, write_config
    from tests.mosquitto import DOCUMENTED_SETTINGS, Mosquitto, Subscriber, wait_until
    from tests.sources.bench import PATIENCE_S, STEADY, Fake, Tape
    from tests.sources.shop import gaps, unix_s, wait_for_strokes

    pace = {"sample_rate_hz": RATE_HZ, "strokes_per_minute": STROKES_PER_MINUTE, "run_strokes": TAPE_STROKES}
    tape = Tape(folder / "tape.npy", PressSettings(cam=True, disturbances=STEADY, wear_rate=0.0, **pace))
    peak_s = np.median(tape.counts[:, 0].reshape(-1, tape.cycle).argmax(axis=1)) / RATE_HZ
    (pictures := folder / "pictures").mkdir()
    camera = {"kind": "folder", "path": "pictures", "delay_ms": 1000 * DELAY_S, "simulated": True}
    with (
        Fake("dataq", folder, tape) as fake,
        Mosquitto(folder / "broker", DOCUMENTED_SETTINGS) as broker,
        Subscriber(broker.port) as mes,
        ProcessPoolExecutor(1, get_context("spawn")) as elsewhere,
    ):
        keys = {"model": str(BUNDLE), "new_tool": True, "camera": camera}
        config = write_config(folder, fake.table(), {"url": broker.url}, **keys)
        command = [
            sys.executable,
            "-m",
            __spec__.name,
            "--agent",
            folder / "marks",
            "run",
            "--config",
            config,
        ]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as agent:
            try:
                wait_for_strokes(mes, 20)
                began_s, began_cpu_s = time.monotonic(), cpu_s(agent)
                first_cut_s, cycle_s = fake.began_s + peak_s, tape.cycle / RATE_HZ
                shooting = elsewhere.submit(smart_camera, pictures, first_cut_s, cycle_s, seconds)
                offered, worst_s = shooting.result()
                share = (cpu_s(agent) - began_cpu_s) / (time.monotonic() - began_s)

                def settled():
                    now = ask_agent(folder, "status").status.health.camera
                    done = now.photos + now.unpaired + now.dropped + now.unreadable + now.spare
                    return done == offered and len(mes.unique("part")) == now.photos and now

                health = wait_until(settled, PATIENCE_S, "every frame to be accounted for")
            finally:
                agent.terminate()
        strokes, unobserved, parts = mes.unique("stroke"), gaps(mes), mes.unique("part")
    # A stroke's turn is that of the first peak after its start.
    turns = {math.ceil((unix_s(stroke) - first_cut_s) / cycle_s): stroke for stroke in strokes}
    marks = json.loads((folder / "marks").read_text())
    assert [seq for _, seq in marks] == [part["stroke_seq"] for part in parts]
    wrong = sum(turn not in turns or turns[turn]["seq"] != seq for turn, seq in marks)
    made = max(turns) - min(turns) + 1
    print(
        f"Simulated press and parts, fake devices, {seconds:g} s.\n"
        f"Strokes: {len(strokes)} of {made}, "
        f"{sum(stroke['wear']['value'] is not None for stroke in turns.values())} with wear; "
        f"gaps: {[gap[2] for gap in unobserved]}\n"
        f"Frames: {offered} offered ({60 * offered / seconds:.0f} a minute), {len(parts)} paired, "
        f"{health.unpaired} unpaired, {health.dropped + health.unreadable} dropped, {wrong} paired wrongly; "
        f"{sum(part['label'] is not None for part in parts)} got a label\n"
        f"The delay of {1000 * DELAY_S:g} ms measured {health.measured_delay_ms:.1f} ms, with "
        f"{health.jitter_ms:.1f} ms of jitter; the worst frame was {1000 * worst_s:.0f} ms off\n"
        f"The agent took {100 * share:.1f} % of one core"
    )
    kept_up = len(strokes) == made and not (unobserved or health.dropped) and len(parts) >= 0.9 * offered
    return kept_up and not wrong


def main(seconds="300"):
    with tempfile.TemporaryDirectory() as folder:
        return not measure(Path(folder), float(seconds))


if __name__ == "__main__":
    sys.exit(reading_agent(sys.argv[2]) if sys.argv[1:2] == ["--agent"] else main(*sys.argv[1:]))
