"""The topics under `presswear/v1/<press>/`."""

import re
from typing import Annotated
from urllib.parse import quote

from pydantic import AfterValidator

STROKE, PART, EVENT = "stroke", "part", "event"
STATE, HEALTH, STATUS, ALARM = "state", "health", "status", "alarm"
COMMAND, REPLY = "command", "reply"
QUEUED = (EVENT, STROKE, PART)  # every message of these goes through the outbox


def _one_level(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise ValueError("must be 1 to 64 letters, digits, '_', '.' or '-', and not start with '.' or '-'")
    return name


Level = Annotated[str, AfterValidator(_one_level)]  # safe as one level of a topic or a path


def full_topic(press: str, topic: str) -> str:
    return f"presswear/v1/{press}/{topic}"


def alarm_topic(name: str) -> str:
    return f"{ALARM}/{quote(name, safe='')}"
