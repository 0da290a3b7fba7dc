"""Watches the press for some seconds: through the running agent, or else by reading the source."""

import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from threadpoolctl import threadpool_limits

from edge_agent.acquisition import LiveSource
from edge_agent.errors import InputError
from edge_agent.messages.reports import SourceHealth
from edge_agent.messages.requests import Overview
from edge_agent.service.clock import Clock
from edge_agent.service.config import Config
from edge_agent.service.control import send
from edge_agent.service.outlet import Outlet
from edge_agent.service.press import Press
from edge_agent.service.sensor_alarms import source_health
from edge_agent.service.setups import Setups
from edge_agent.sources.base import Source, Start, source_class
from edge_agent.store.store import Store
from edge_agent.types import Stroke

_TRIAL_STROKES = 60  # well past the usual teach-in
_TRIAL_S = 5.0


@dataclass(frozen=True)
class Reading:
    source: SourceHealth  # its gaps are those of this reading
    strokes: int
    strokes_per_minute: float | None
    core_share: float | None  # that the agent needs at this stroke rate


def ask_agent(config: Config) -> Overview:
    reply = send(config.state_dir, "status")
    if reply.status is None:
        raise InputError(reply.message)
    return reply.status


def through_agent(config: Config, agent: Overview, seconds: float) -> Reading:
    first, began = ask_agent(config), time.monotonic()
    time.sleep(seconds)
    last, took_s = ask_agent(config), time.monotonic() - began
    if last.health.run != agent.health.run:
        raise InputError("The agent restarted during the check.")
    source, strokes = last.health.source, last.state.seq - first.state.seq
    return Reading(
        source.model_copy(update={"gaps": source.gaps - first.health.source.gaps}),
        strokes,
        60 * strokes / took_s if strokes else None,
        (last.health.cpu_s - first.health.cpu_s) / took_s if source.connected and strokes else None,
    )


def directly(config: Config, source: Source, setups: Setups | None, seconds: float) -> Reading:
    with threadpool_limits(1):
        if isinstance(source, LiveSource):
            began_cpu_s = time.process_time()
            probe = source.probe(seconds)
            device, strokes = probe.health, probe.strokes
            reading_share = (time.process_time() - began_cpu_s) / seconds
        else:
            device, strokes, reading_share = None, _first_strokes(config, seconds), 0.0
        periods_s = [stroke.period_s for stroke in strokes if stroke.period_s]
        rate, share = 60 / median(periods_s) if periods_s else None, None
        if rate and setups:
            share = reading_share + rate / 60 * _cpu_s_a_stroke(config, setups, strokes)
    gaps = sum(device.gaps.values()) if device else 0
    return Reading(source_health(config.source.kind, source.signal, device, gaps), len(strokes), rate, share)


def _first_strokes(config: Config, seconds: float) -> tuple[Stroke, ...]:
    """Of a source without a device, which need not keep its pace for this."""
    settings = config.source
    if "speed" in type(settings).model_fields:
        settings = settings.model_copy(update={"speed": None})
    start = Start(None, None, Clock().now, threading.Event())
    timer = threading.Timer(seconds, start.stopping.set)
    timer.start()
    try:
        events = source_class(settings.kind)(settings).measure(start)
        return tuple(islice((event for event, _ in events if isinstance(event, Stroke)), _TRIAL_STROKES))
    finally:
        timer.cancel()


def _cpu_s_a_stroke(config: Config, setups: Setups, strokes: Sequence[Stroke]) -> float:
    """The agent's own way from stroke to outbox, on a scratch state and with the tool that has most to do."""
    tool = max(setups.by_tool, key=lambda name: (bool(setups.of(name).model), len(setups.of(name).stations)))
    config, clock = config.model_copy(update={"tool": tool or "", "new_tool": True}), Clock()
    with tempfile.TemporaryDirectory() as scratch, closing(Store(Path(scratch), config.outbox)) as store:
        press = Press(config, setups, store, clock)
        outlet, costs_s = Outlet(config.press, press, store, clock), list[float]()
        for stroke in islice(cycle(strokes), _TRIAL_STROKES):
            began_s = time.process_time()
            outlet.emit(press.take(stroke), stroke)
            press.stage()
            store.commit()
            costs_s.append(time.process_time() - began_s)
            if sum(costs_s) > _TRIAL_S:
                break
    settled_s = costs_s[len(costs_s) // 2 :]
    return sum(settled_s) / len(settled_s)
