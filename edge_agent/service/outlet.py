"""Turns results into messages: strokes, parts and events for the outbox, and the alarms as they stand."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count

from pydantic import TypeAdapter

from edge_agent.errors import InputError
from edge_agent.messages import topics
from edge_agent.messages.part import PartMessage, part_message
from edge_agent.messages.reports import AlarmMessage, EventMessage, StateMessage, describe_alarm
from edge_agent.messages.stroke import stroke_message
from edge_agent.messages.values import random_id, timestamp
from edge_agent.news import News, PartNews, StrokeNews
from edge_agent.pipeline import standing
from edge_agent.results import Alarm, Detail, Notice, PartResult, Result, StrokeResult
from edge_agent.service.clock import Clock
from edge_agent.service.inbox import Photo
from edge_agent.service.press import Press
from edge_agent.store.store import Store
from edge_agent.types import Stroke

log = logging.getLogger(__name__)
_ALARMS = "alarms"
_STORED_ALARMS = TypeAdapter(dict[str, AlarmMessage])


class Outlet:
    def __init__(self, name: str, press: Press, store: Store, clock: Clock) -> None:
        self._name, self._press, self._store, self._clock = name, press, store, clock
        self._ids = (f"{start}-{counter}" for start in [random_id()] for counter in count(1))
        self._clock_stepped = False  # since the last stroke
        self.alarms = _STORED_ALARMS.validate_json(store.get(_ALARMS) or b"{}")  # replaced on each change
        self.news: list[News] = []  # until the worker passes it on
        self.follow_tool()

    def emit(self, results: Iterable[Result], cause: object = None) -> None:
        """`cause` is the stroke or photo that gave these results."""
        for result in results:
            if isinstance(result, StrokeResult):
                assert isinstance(cause, Stroke)
                self._stroke(result, cause)
            elif isinstance(result, PartResult):
                assert isinstance(cause, Photo)
                self.news.append(PartNews(self._part(result), cause.pixels))
            elif isinstance(result, Notice):
                self.event(result.kind, result.message, result.detail, result.time_s)
            else:
                self._alarm(result, self._press.mounted.state.name)

    def event(
        self,
        kind: str,
        message: str,
        detail: Mapping[str, str | float | None],
        time_s: float | None = None,
        level: int = logging.INFO,
    ) -> None:
        log.log(level, "%s", message)
        state = self._press.mounted.state
        event = EventMessage(
            id=next(self._ids),
            seq=self._store.newest[topics.EVENT] + 1,
            press=self._name,
            tool=state.name,
            life=state.life,
            stroke=state.stroke,
            time=timestamp(self._clock.wall(time_s)),
            kind=kind,
            message=message,
            detail=dict(detail),
        )
        self._store.append(topics.EVENT, event.encode())
        self.news.append(event)

    def clock_stepped(self, step_s: float) -> None:
        self._clock_stepped = True
        message = f"The clock stepped by {step_s:+.0f} s. Wear and order are not affected."
        self.event("clock_stepped", message, {"step_s": round(step_s)}, level=logging.WARNING)

    def set_own_alarm(self, name: str, message: str | None, *, again: bool = False) -> None:
        """An alarm of the agent. None ends it. `again` raises it anew even where it stands."""
        known = self.alarms.get(name)
        if again or message != (known.message if known and known.active else None):
            self._alarm(Alarm(name, message is not None, message or "Cleared.", self._clock.now()), None)

    def acknowledge_own_alarm(self, name: str, *, ends_it: bool) -> None:
        if not (known := self.alarms[name]).active:
            raise InputError(f"The alarm {name!r} is not active.")
        self._alarm(Alarm(name, not ends_it, known.message, self._clock.now(), acknowledged=True), None)

    def follow_tool(self) -> None:
        """After a change of tool, its alarms replace those of the one before."""
        state = self._press.mounted.state
        active = {name: alarm for name, alarm in state.alarms.items() if alarm.active}
        for name, shown in self.alarms.items():
            if shown.active and shown.tool is not None and name not in active:
                self._alarm(Alarm(name, False, "The tool was changed.", self._clock.now()), shown.tool)
        for name, alarm in active.items():
            known = self.alarms.get(name)
            if not (known and known.active and known.tool == state.name):
                self._alarm(replace(alarm, time_s=self._clock.now()), state.name)

    def stage_alarms(self) -> None:
        self._store.put(_ALARMS, _STORED_ALARMS.dump_json(self.alarms))

    def state(self) -> StateMessage:
        setup, state = self._press.mounted.setup, self._press.mounted.state
        stations = standing(setup, state)
        return StateMessage.model_validate(
            {
                "press": self._name,
                "time": timestamp(self._clock.wall()),
                "seq": self._store.newest[topics.STROKE],
                "tool": state.name,
                "life": state.life,
                "stroke": state.stroke,
                "model": setup.model_id,
                "context": state.context,
                "setup_mode": state.setup_mode,
                "wear": stations[0],
                "stations": stations,
                "alarms": sorted(name for name, alarm in self.alarms.items() if alarm.active),
            }
        )

    def _stroke(self, result: StrokeResult, stroke: Stroke) -> None:
        flags = {"clock_unset": self._clock.condition == "unset", "clock_stepped": self._clock_stepped}
        quality = (*result.quality, *(word for word, holds in flags.items() if holds))
        self._clock_stepped = False
        result = replace(result, time_s=self._clock.wall(result.time_s), quality=quality)
        seq = self._store.newest[topics.STROKE] + 1
        message = stroke_message(result, press=self._name, message_id=next(self._ids), seq=seq)
        self._store.append(topics.STROKE, message.encode())
        mounted = self._press.mounted
        envelopes = {i: (each.envelope, each.peak) for i, each in mounted.state.watch.channels.items()}
        self.news.append(StrokeNews(message, stroke, mounted.setup, envelopes))

    def _part(self, result: PartResult) -> PartMessage:
        seq, time_s = self._store.newest[topics.PART] + 1, self._clock.wall(result.part.time_s)
        message = part_message(result, time_s, press=self._name, message_id=next(self._ids), seq=seq)
        self._store.append(topics.PART, message.encode())
        return message

    def _alarm(self, alarm: Alarm, tool: str | None) -> None:
        shown = AlarmMessage(
            press=self._name,
            tool=tool,
            name=alarm.name,
            active=alarm.active,
            acknowledged=alarm.acknowledged,
            message=alarm.message,
            time=timestamp(self._clock.wall(alarm.time_s)),
            stations=alarm.stations,
        )
        self.alarms = {**self.alarms, alarm.name: shown}
        self.stage_alarms()
        detail: Detail = {"name": alarm.name, "active": alarm.active, "acknowledged": alarm.acknowledged}
        is_news = alarm.active and not alarm.acknowledged
        self.event(
            "alarm", describe_alarm(alarm), detail, alarm.time_s, logging.WARNING if is_news else logging.INFO
        )
