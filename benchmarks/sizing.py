"""What a box and a broker need. From the project's root: python -m benchmarks.sizing

The box runs the real agent on the simulator source, whose own work is counted too. The broker gets that
agent's stroke and state messages from one client for each press.
"""

import json
import subprocess
import time
from contextlib import contextmanager

import numpy as np
from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion

from benchmarks import presses
from benchmarks.process import cpu_s, resident_mb, written_bytes
from tests.agent.rig import EDGE_AGENT, ask_agent, write_config
from tests.mosquitto import DOCUMENTED_SETTINGS, Mosquitto, Subscriber, wait_until
from tests.sources.shop import TRAINER, wait_for_strokes

USUAL_PER_MINUTE = 300
_DAY_S, _AWAY_S, _STATES_A_SECOND = 86_400, 600, 2


@contextmanager
def _load(process):
    """Afterwards the list holds the share of a core, the resident MB and the GB written a day."""
    figures, began_s, before = [], time.monotonic(), (cpu_s(process), written_bytes(process))
    yield figures
    took_s = time.monotonic() - began_s
    figures += [
        f"{100 * (cpu_s(process) - before[0]) / took_s:.1f} %",
        f"{resident_mb(process):,.0f} MB",
        f"{(written_bytes(process) - before[1]) / took_s * _DAY_S / 1e9:,.1f} GB",
    ]


def _bundle(folder, stations, per_minute):
    press = ["--process", "shear", "--stations", str(stations), "--strokes-per-minute", str(per_minute)]
    for command in (
        ["simulate", *press, "--lives", "3", "--keep-every", "3", "--out", folder / "lives"],
        ["fit", folder / "lives", "--wear-limit", "200", "--out", folder / "run"],
        ["export", folder / "run", "--out", folder / "bundle"],
    ):
        subprocess.run([TRAINER, *command], check=True, capture_output=True)
    return folder / "bundle"


def box(stations, per_minute, seconds=60):
    """Prints a row, and returns the last stroke and state message."""
    folder = presses.scratch() / f"box-{stations}-{per_minute}"
    source = {"kind": "simulator", "process": "shear", "stations": stations, "strokes_per_minute": per_minute}
    source["disturbances"] = {"stops": False, "speed_changes": False}
    keys = {"model": str(_bundle(folder, stations, per_minute)), "recordings": {"enabled": False}}
    with Mosquitto(folder / "broker", DOCUMENTED_SETTINGS) as broker, Subscriber(broker.port) as mes:
        config = write_config(folder, source, {"url": broker.url}, new_tool=True, **keys)
        with subprocess.Popen([*EDGE_AGENT, "run", "-c", config], stderr=subprocess.DEVNULL) as agent:
            try:
                wait_for_strokes(mes, 80)
                before = ask_agent(folder, "status").status
                with _load(agent) as figures:
                    time.sleep(seconds)
                after = ask_agent(folder, "status").status
            finally:
                agent.terminate()
        last = {topic.rpartition("/")[2]: payload for topic, payload, _ in mes.received}
    assert json.loads(last["stroke"])["wear"]["value"] is not None
    grown = after.health.outbox.used_bytes - before.health.outbox.used_bytes
    sizes = f"{len(last['stroke']):,} B", f"{grown / (after.state.seq - before.state.seq):,.0f} B"
    _row(stations, f"{per_minute:,}", *figures, *sizes)
    return last["stroke"], last["state"]


def _client(port):
    client = paho.Client(CallbackAPIVersion.VERSION2)
    client.max_inflight_messages_set(200)
    client.connect("127.0.0.1", port, keepalive=600)
    client.loop_start()
    wait_until(client.is_connected)
    return client


def _publish(clients, stroke, state, seconds):
    """Returns the longest wait for an acknowledgement, of those of the first press."""
    began_s, waits_s, states = time.monotonic(), [], 0
    for turn in range(seconds * USUAL_PER_MINUTE // 60):
        since_s = turn * 60 / USUAL_PER_MINUTE
        time.sleep(max(0, began_s + since_s - time.monotonic()))
        state_is_due, sent_s = states <= since_s * _STATES_A_SECOND, time.monotonic()
        states += state_is_due
        sent = [each.publish(f"presswear/v1/p{n}/stroke", stroke, 1) for n, each in enumerate(clients)]
        for n, each in enumerate(clients if state_is_due else ()):
            each.publish(f"presswear/v1/p{n}/state", state, 1, retain=True)
        sent[0].wait_for_publish()
        waits_s.append(time.monotonic() - sent_s)
    return np.max(waits_s)


def broker(count, stroke, state, seconds=20):
    """With the MES listening, and then with ten minutes of strokes queued for it."""
    with Mosquitto(presses.scratch() / f"broker-{count}", DOCUMENTED_SETTINGS) as mosquitto:
        clients = [_client(mosquitto.port) for _ in range(count)]
        with Subscriber(mosquitto.port, "presswear/v1/+/stroke") as mes:
            with _load(mosquitto.process) as listening:
                _publish(clients, stroke, state, seconds)
            wait_until(lambda: len(mes.received) == count * seconds * USUAL_PER_MINUTE // 60)
        for _ in range(count):
            queued = range(_AWAY_S * USUAL_PER_MINUTE // 60)
            [clients[0].publish("presswear/v1/p0/stroke", stroke, 1) for _ in queued][-1].wait_for_publish()
        with _load(mosquitto.process) as away:
            wait_s = _publish(clients, stroke, state, seconds)
        for client in clients:
            client.disconnect()
    _row(count, *listening, *away, f"{wait_s:.2f} s")


def _row(*cells, heading=False):
    print(f"| {' | '.join(map(str, cells))} |" + f"\n{'| --- ' * len(cells)}|" * heading, flush=True)


def main():
    load = ("Of one core", "Memory", "Written a day")
    _row("Stations", "Strokes a minute", *load, "A message", "In the outbox", heading=True)
    messages = [box(stations, pace) for stations in (1, 8) for pace in (USUAL_PER_MINUTE, 1000)]
    print()
    _row("Presses", *load, *(f"MES away: {each.lower()}" for each in load), "Longest wait", heading=True)
    for count in (1, 20, 200):
        broker(count, *messages[0])


if __name__ == "__main__":
    main()
