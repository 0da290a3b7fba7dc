"""Wires the demo together, and takes it all down again."""

import logging
import signal
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from rich.console import Console
from rich.live import Live

from edge_agent.demo.broker import embedded_broker
from edge_agent.demo.subscriber import Received, subscription
from edge_agent.demo.view import View
from edge_agent.errors import InputError
from edge_agent.messages.topics import STROKE, full_topic
from edge_agent.messages.values import random_id
from edge_agent.service.agent import Agent
from edge_agent.service.config import parse_config
from edge_agent.simulator import Life, PressSettings

_BUNDLES = Path(__file__).parent / "bundles"
_PLAIN_LINES = 30
_PATIENCE_S = 15.0
_LONGEST_STOP_S = 120.0  # of the simulated press
_REDRAWS_A_SECOND = 5
_PHOTO_EVERY = 10  # strokes: five photos a second at the usual pace, which a slow box can take
_SPELLS = (("dirty_lens", 0.14, 0.2), ("other_parts", 0.3, 0.36))  # from and to, as shares of the life


def show(broker_url: str | None, process: Any, seconds: float, most_strokes: int | None, seed: int) -> None:
    if process not in ("fine", "shear"):
        raise InputError("--process must be fine or shear.")
    life = Life(PressSettings(process=process), seed)
    speed = life.stream_samples / life.signal.sample_rate_hz / seconds
    press = f"demo-{random_id()[:4]}"  # so that two demos can share a broker
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logging.getLogger("edge_agent.service").setLevel(logging.ERROR)  # the view shows the events
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="presswear-demo-")))
        url = broker_url or running.enter_context(embedded_broker())
        mqtt = {"url": url, "version": "5" if broker_url else "3.1.1", "overlap_s": 0}
        source = {"kind": "simulator", "process": process, "seed": seed, "speed": speed}
        document = {"press": press, "model": str(_BUNDLES / process), "tool": "demo-die", "new_tool": True}
        camera = source | _camera(len(life))
        config = parse_config(document | {"source": source, "camera": camera, "mqtt": mqtt}, folder)
        assert config.mqtt
        received = running.enter_context(subscription(config.mqtt, press))
        console = Console(highlight=False, markup=False, soft_wrap=True)
        console.print(
            f"Simulated {process} blanking at {speed:.0f} times real time. No real press is involved."
        )
        console.print(
            f"Listen in: mosquitto_sub -L '{config.mqtt.url.rstrip('/')}/{full_topic(press, '#')}' -v"
        )
        dirty, other = (f"{spell['first']:,} to {spell['last']:,}" for spell in camera["spells"])
        console.print(f"Staged: a dirty lens for strokes {dirty}, and a new tool's parts for {other}.")
        agent = Agent(config)
        work = running.enter_context(ThreadPoolExecutor(1)).submit(agent.run)
        running.callback(agent.stop)
        view = View(f"presswear: SIMULATED {process} blanking, edge radius in µm", life.truth.radius_um[:, 0])
        strokes = min(most_strokes or len(life), len(life))
        lines = _follow(view, received, work, strokes, _PATIENCE_S + _LONGEST_STOP_S / speed)
        if console.is_terminal:
            next(lines, None)  # until the agent has started: LiteRT prints a line that would tear the view
            with Live(view, console=Console(), refresh_per_second=_REDRAWS_A_SECOND):
                for _ in lines:
                    pass
        else:
            for line in lines:
                print(line, flush=True)
        console.print(view.summary())


def _camera(life_strokes: int) -> dict[str, Any]:
    spells = [
        {"kind": kind, "first": round(first * life_strokes), "last": round(last * life_strokes)}
        for kind, first, last in _SPELLS
    ]
    return {"every": _PHOTO_EVERY, "spells": spells}


def _follow(
    view: View, received: SimpleQueue[Received], work: Future[None], strokes: int, patience_s: float
) -> Iterator[str]:
    """Feeds the view, and yields the lines that are worth printing."""
    heard_at = time.monotonic()
    while len(view.strokes) < strokes:
        try:
            topic, message = received.get(timeout=1)
        except Empty:
            if work.done():
                return work.result()
            if time.monotonic() - heard_at > patience_s:
                raise InputError("No more strokes come through the broker.") from None
            continue
        if topic == STROKE:
            heard_at = time.monotonic()
        line, count = view.take(topic, message), len(view.strokes)
        if line and (topic != STROKE or count % max(1, strokes // _PLAIN_LINES) == 0 or count == strokes):
            yield line
