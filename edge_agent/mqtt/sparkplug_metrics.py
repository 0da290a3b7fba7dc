"""A JSON message as Sparkplug metrics: one for each field, named by its path."""

import json
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin
from urllib.parse import quote

from edge_agent.messages import topics
from edge_agent.messages.kinds import BY_TOPIC
from edge_agent.messages.stroke import Wear
from edge_agent.messages.values import Message
from edge_agent.mqtt.sparkplug_payload import Datatype, Metric, Value

_DATATYPES: dict[Any, Datatype] = {bool: Datatype.BOOLEAN, int: Datatype.INT64, float: Datatype.DOUBLE}


def metrics_of(topic: str, payload: bytes) -> list[Metric]:
    message = json.loads(payload)
    time_ms = max(0, round(1000 * datetime.fromisoformat(message["time"]).timestamp()))
    fields = _fields(topic, BY_TOPIC[topic.partition("/")[0]], {**message, "time": time_ms})
    return [Metric(*field, time_ms) for field in fields]


def blank_metrics(channels: tuple[str, ...], stations: list[str], time_ms: int) -> list[Metric]:
    """Declares strokes, parts and events before the first of them, which spares a rebirth."""
    stroke = {"channels": {name: {} for name in channels}, "stations": [{"station": s} for s in stations]}
    blanks = {topic: stroke if topic == topics.STROKE else {} for topic in topics.QUEUED}
    fields = [field for topic, blank in blanks.items() for field in _fields(topic, BY_TOPIC[topic], blank)]
    return [Metric(name, datatype, None, time_ms) for name, datatype, _ in fields]


def _fields(path: str, kind: type[Message], values: dict[str, Any]) -> Iterator[tuple[str, Datatype, Value]]:
    for name, shape, inner in _plan(kind):
        value, here = values.get(name), f"{path}/{name}"
        if shape == "message":
            yield from _fields(here, inner, value or {})
        elif shape == "by_name":
            for key, each in (value or {}).items():
                yield from _fields(f"{here}/{quote(key, safe=' ')}", inner, each)
        elif shape == "by_station":
            for each in value or ():
                yield from _fields(f"{here}/{quote(each['station'], safe=' ')}", inner, each)
        elif shape == "json":
            yield here, Datatype.STRING, None if value is None else json.dumps(value, separators=(",", ":"))
        else:
            yield here, inner, value


@cache
def _plan(kind: type[Message]) -> list[tuple[str, str, Any]]:
    """Each field's name and shape, with its datatype or the type of its parts."""
    plan: list[tuple[str, str, Any]] = []
    for name, field in kind.model_fields.items():
        origin, parts = get_origin(field.annotation), get_args(field.annotation)
        if _is_message(field.annotation):
            plan.append((name, "message", field.annotation))
        elif origin is UnionType and _is_message(parts[0]):
            plan.append((name, "message", parts[0]))
        elif origin is dict and _is_message(parts[1]):
            plan.append((name, "by_name", parts[1]))
        elif origin is tuple and parts[0] is Wear:
            plan.append((name, "by_station", Wear))
        elif origin in (dict, tuple):
            plan.append((name, "json", None))
        elif name == "time":
            plan.append((name, "value", Datatype.DATETIME))
        elif name != "press":
            plan.append(
                (name, "value", _DATATYPES.get(parts[0] if parts else field.annotation, Datatype.STRING))
            )
    return plan


def _is_message(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Message)
