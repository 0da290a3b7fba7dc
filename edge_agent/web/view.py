"""The press as the page shows it. Only the page's thread uses this, so nothing here takes a lock."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from edge_agent.messages import topics
from edge_agent.messages.reports import AlarmMessage, HealthMessage, StateMessage
from edge_agent.messages.stroke import StrokeMessage
from edge_agent.web.heard import Heard
from edge_agent.web.history import History

_MISSED = 3  # strokes or photos that were due and did not come, before the last one counts as old
_STANDING_S = 5.0, 20.0  # the least and the most that this may take
_OLD_PHOTO_S = 20.0, 300.0


class View:
    def __init__(self, heard: Heard, retained: Callable[[], Mapping[str, bytes]], history: History) -> None:
        self.heard, self.history, self._retained = heard, history, retained
        self.revision = 0  # rises with each change of the history
        self._photos = 0
        self._inputs: object = None
        self._health, self._health_at = b"", 0.0
        self.refresh()

    def refresh(self) -> None:
        """Takes what is new. Between two calls all browsers get the same stroke and photo."""
        # The events first, so that the state is no older than they are.
        events = [self.heard.events.popleft() for _ in range(len(self.heard.events))]
        self.stroke, self.part, photos = self.heard.stroke, self.heard.part, self.heard.photos
        self.fault, self._shown = self.heard.fault, self._retained()
        if self._shown[topics.HEALTH] != self._health:
            self._health, self._health_at = self._shown[topics.HEALTH], time.monotonic()
        inputs = self._shown[topics.STATE], self.stroke and self.stroke.news.message.id, photos
        if events or inputs != self._inputs:
            state = StateMessage.model_validate_json(self._shown[topics.STATE])
            self.state = _with_stroke(state, self.stroke.news.message) if self.stroke else state
            is_uncounted = self.part is not None and self.part.news.message.stroke is None
            self.history.follow(self.state, (photos - self._photos) * is_uncounted)
            for event in events:
                self.history.note(event, self.state)
            self._inputs, self._photos, self.revision = inputs, photos, self.revision + 1

    def health(self) -> HealthMessage:
        return HealthMessage.model_validate_json(self._health)

    def alarms(self) -> list[AlarmMessage]:
        """Those that have ended too."""
        payloads = (each for topic, each in self._shown.items() if topic.startswith(f"{topics.ALARM}/"))
        return [AlarmMessage.model_validate_json(each) for each in payloads]

    def now(self) -> dict[str, Any]:
        health = self.health()
        return {
            "state": self.state,
            "health": health,
            "health_age_s": time.monotonic() - self._health_at,
            "simulated": is_simulated(health),
            "alarms": [alarm for alarm in self.alarms() if alarm.active],
            "stuck_s": self.heard.stuck_s,
            "revision": self.revision,
            "stroke": self._last_stroke(),
            "fault": self._last_fault(),
            "part": self._last_part(),
        }

    def past(self) -> dict[str, Any]:
        traces = {wear.station: self.history.trace(wear) for wear in self.state.stations}
        return {"life": self.state.life, "traces": traces, "events": self.history.events}

    def _last_stroke(self) -> dict[str, Any] | None:
        if self.stroke is None:
            return None
        news, age_s = self.stroke.news, self.stroke.age_s
        return {
            **{key: getattr(news.message, key) for key in ("id", "life", "quality")},
            "age_s": age_s,
            "is_old": _is_old(age_s, news.stroke.period_s, *_STANDING_S),
            "period_s": news.stroke.period_s,
            "warnings": {each.name: each.warning for each in news.setup.stations},
            "index_warnings": {each.name: each.index_warning for each in news.setup.stations},
        }

    def _last_fault(self) -> dict[str, Any] | None:
        if self.fault is None or (message := self.fault.news.message).life != self.state.life:
            return None
        return {"id": message.id, "kind": message.anomalies[0].kind, "age_s": self.fault.age_s}

    def _last_part(self) -> dict[str, Any] | None:
        if self.part is None:
            return None
        message, age_s = self.part.news.message, self.part.age_s
        return {
            **{key: getattr(message, key) for key in ("id", "life", "quality")},
            "age_s": age_s,
            "is_old": _is_old(age_s, self.part.interval_s, *_OLD_PHOTO_S),
        }


def is_simulated(health: HealthMessage) -> bool:
    return health.source.simulated or (health.camera is not None and health.camera.simulated)


def _is_old(age_s: float, usual_s: float | None, least_s: float, most_s: float) -> bool:
    return age_s > min(max(_MISSED * (usual_s or 0), least_s), most_s)


def _with_stroke(state: StateMessage, stroke: StrokeMessage) -> StateMessage:
    """The retained state lags, and stands still while the disk takes no writes."""
    if stroke.seq <= state.seq:
        return state
    newer = {key: getattr(stroke, key) for key in ("seq", "tool", "life", "stroke", "context", "wear")}
    return state.model_copy(update=newer | {"stations": stroke.stations or (stroke.wear,)})
