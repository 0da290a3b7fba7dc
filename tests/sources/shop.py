"""The whole way, as a user runs it: a trained bundle, `edge-agent run`, Mosquitto and a subscriber."""

import random
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import numpy as np

from edge_agent.simulator import LIMIT_RADIUS_UM, Life
from tests.agent.rig import EDGE_AGENT, toml
from tests.mosquitto import DOCUMENTED_SETTINGS, Mosquitto, Subscriber, wait_until
from tests.sources.bench import KN_PER_COUNT, PATIENCE_S, Fake

TRAINER = str(Path(sys.executable).with_name("trainer"))
LIVES, INSPECTIONS = 3, 6
SAME_PEAK = 0.03
LARGEST_JUMP_UM = 0.02 * LIMIT_RADIUS_UM


def train(folder, press):
    """From simulated strokes in files that do not say so, since a device is never taken as simulated."""
    (data := folder / "lives").mkdir()
    inspections = ["run,stroke,wear_um"]
    for seed in range(10, 10 + LIVES):
        life = Life(press.model_copy(update={"run_strokes": None, "wear_rate": 1.0}), seed)
        np.save(data / f"life{seed}.npy", np.concatenate([samples for _, samples in life.batches()]))
        radii = np.reshape(life.truth.radius_um, (len(life), -1))[:, 0]
        rows = np.linspace(0, len(life) - 1, INSPECTIONS).astype(int)
        inspections += [f"life{seed},{row + 1},{radii[row]:.1f}" for row in rows]
    (data / "inspections.csv").write_text("\n".join(inspections) + "\n")
    described = ["--sample-rate", str(press.rate_hz), "--layout", "rows", "--unit", "kN"]
    for command in (
        ["fit", data, "--out", folder / "run", *described],
        ["export", folder / "run", "--out", folder / "bundle"],
    ):
        done = subprocess.run([TRAINER, *command], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    return folder / "bundle"


@contextmanager
def running(folder, fake, bundle=None, command=EDGE_AGENT):
    with Mosquitto(folder / "broker", DOCUMENTED_SETTINGS) as broker, Subscriber(broker.port) as mes:
        channels = ", ".join(map(toml, fake.table()["channels"]))
        keys = [f"{key} = {toml(value)}" for key, value in fake.table().items() if key != "channels"]
        lines = [
            'press = "p7"',
            "new_tool = true",
            f"model = {toml(str(bundle))}" if bundle else "",
            "[source]",
            *keys,
        ]
        lines += [f"channels = [{channels}]", "[mqtt]", f"url = {toml(broker.url)}"]
        (folder / "agent.toml").write_text("\n".join(lines) + "\n")
        with (folder / "agent.log").open("w") as log:
            agent = subprocess.Popen([*command, "run", "--config", folder / "agent.toml"], stderr=log)
        try:
            yield agent, mes
            agent.terminate()
            assert agent.wait(PATIENCE_S) == 0
        except AssertionError as error:
            raise AssertionError(f"{error}\n{(folder / 'agent.log').read_text()}") from error
        finally:
            agent.kill()
            agent.wait()


def wait_for_strokes(mes, count):
    def arrived():
        return sum(topic.endswith("/stroke") for topic, _, _ in list(mes.received))

    goal = arrived() + count
    wait_until(lambda: arrived() >= goal, PATIENCE_S, "strokes")


def unix_s(message):
    return datetime.fromisoformat(message["time"]).timestamp()


def gaps(mes):
    """(start, end, cause)"""
    events = [event for event in mes.unique("event") if event["kind"] == "gap"]
    return [(unix_s(e), unix_s(e) + e["detail"]["duration_s"], e["detail"]["cause"]) for e in events]


def compare(fake, mes):
    """Gives each message its turn of the press. It is false unless it has that turn's time and peak."""
    tape, strokes = fake.tape, mes.unique("stroke")
    cycle_s, lead = tape.cycle / tape.rate_hz, tape.counts[:, 0].reshape(-1, tape.cycle) * KN_PER_COUNT
    peak_s = np.median(lead.argmax(axis=1)) / tape.rate_hz
    turns, false, cut = {}, [], 0
    for stroke in strokes:
        since_s = unix_s(stroke) - fake.began_s
        turn = round((since_s - peak_s) / cycle_s)
        if "missing_samples" in stroke["quality"]:
            is_true, cut = stroke["force"]["peak"] is None, cut + 1
        else:
            peak = next(iter(stroke["channels"].values()))["peak"]
            is_true = abs(peak / lead[turn % len(lead)].max() - 1) < SAME_PEAK and not stroke["anomaly"]
        on_time = abs((since_s - peak_s) / cycle_s - turn) < 0.3
        if turn in turns or not (is_true and on_time):
            false.append(stroke)
        turns[turn] = stroke
    unobserved = gaps(mes)
    lost = [
        turn
        for turn in set(range(min(turns), max(turns))) - set(turns)
        if not any(
            a - cycle_s / 2 < fake.began_s + turn * cycle_s + peak_s < b + cycle_s / 2
            for a, b, _ in unobserved
        )
    ]
    return turns, {"strokes": len(strokes), "cut": cut, "false": false, "lost": lost}


def unplug_and_plug(folder, kind, tape, bundle, times):
    """Returns the findings, in which `unreported`, `false` and `lost` should be empty."""
    chance, outages = random.Random(kind), []
    with Fake(kind, folder, tape, plugged=False) as fake, running(folder, fake, bundle) as (_, mes):
        # The agent is told that the tool is new, so the press waits for it, however busy the machine is.
        wait_until(lambda: mes.latest("event"), PATIENCE_S, "the agent")
        fake.began_s = fake.rewind()
        fake.plug()
        wait_until(lambda: mes.latest("stroke").get("wear", {}).get("value"), PATIENCE_S, "a wear value")
        wait_for_strokes(mes, 30)
        for _ in range(times):
            time.sleep(chance.uniform(0, 0.1))
            fake.unplug()
            began_s = time.time()
            time.sleep(chance.uniform(0.1, 1.5))
            outages.append((began_s, time.time()))
            fake.plug()
            wait_until(lambda: unix_s(mes.latest("stroke")) > outages[-1][1], PATIENCE_S, "a stroke")
            wait_for_strokes(mes, 10)
        turns, findings = compare(fake, mes)
        unobserved = [gap for gap in gaps(mes) if gap[0] > unix_s(turns[min(turns)])]
    radii = np.reshape(tape.life.truth.radius_um, (len(tape.life), -1))[:, 0]
    wears = {turn: stroke["wear"]["value"] for turn, stroke in turns.items() if stroke["wear"]["value"]}

    def jump_um(start_s, end_s):
        """How far the next ten estimates fall, or rise beyond what the tool truly wore meanwhile."""
        last = [turn for turn in wears if unix_s(turns[turn]) < start_s][-1]
        after = [turn for turn in wears if unix_s(turns[turn]) > end_s][:10]
        rises = [(wears[turn] - wears[last], float(radii[turn] - radii[last])) for turn in after]
        return max(max(0, -shown, shown - true) for shown, true in rises)

    def is_reported(start_s, end_s):
        within = [(a, b) for a, b, cause in unobserved if cause == "unplugged" and a < end_s and b > start_s]
        return within and within[0][0] < start_s + 0.05 and within[-1][1] > end_s - 0.05

    return findings | {
        "gaps": unobserved,
        "unreported": [outage for outage in outages if not is_reported(*outage)],
        "jump_um": max(jump_um(*outage) for outage in outages),
    }
