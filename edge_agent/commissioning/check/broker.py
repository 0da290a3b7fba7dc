"""Connects to the broker under a client id of its own and with no will. It listens, and publishes nothing."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from datetime import datetime
from functools import partial

from edge_agent.commissioning.check.line import Line, fail, ok, warn
from edge_agent.messages.requests import Overview
from edge_agent.messages.topics import HEALTH, STATUS, full_topic
from edge_agent.messages.values import random_id
from edge_agent.mqtt.board import Board
from edge_agent.mqtt.connection import BrokerError, Connection
from edge_agent.mqtt.namesakes import read_sender
from edge_agent.mqtt.settings import MqttSettings
from edge_agent.service.config import Config
from edge_agent.service.health import DUPLICATE_PRESS

_FRESH_S = 300  # a broker that crashed may still hold the `online` of an agent that is long gone
_RETAINED_S = 0.3  # for a broker that sends retained messages after its other answers
_FIX = "Check the [mqtt] table, the network, and the broker's listener, users and ACL."
_RENAME = "Give this box another `press` in the config."


def broker_lines(config: Config, agent: Overview | None) -> Iterator[Line]:
    if (settings := config.mqtt) is None:
        yield warn("broker", "None is configured, so messages stay in the outbox.", "Add an [mqtt] table.")
        return
    alarms = {alarm.name: alarm.message for alarm in agent.alarms} if agent else {}
    if DUPLICATE_PRESS in alarms:
        yield fail("broker", alarms[DUPLICATE_PRESS], _RENAME)
    elif agent and agent.health.broker.problem:
        yield fail("broker", f"The agent reports: {agent.health.broker.problem}", _FIX)
    elif settings.password_credential and "CREDENTIALS_DIRECTORY" not in os.environ:
        if agent and agent.health.broker.connected:
            yield ok("broker", f"The agent is connected to {settings.url}.")
        else:
            yield warn("broker", "Only systemd has the password.", "Start the agent, and check again.")
    else:
        yield _own_attempt(config.press, settings, agent)
    if agent and agent.health.broker.subscribers is False:
        fix = f"Subscribe the MES to {full_topic(config.press, 'stroke')}, with a persistent session."
        yield warn("broker", "Nobody subscribes to the strokes, so the broker discards them.", fix)


def _own_attempt(press: str, settings: MqttSettings, agent: Overview | None) -> Line:
    try:
        heard = _listen(press, settings)
    except BrokerError as error:
        return fail("broker", str(error), _FIX)
    sender = read_sender(heard.get(HEALTH, b""))
    if sender and not agent and _is_online(heard):
        return fail("broker", f"An agent on the box {sender.box} is online as press {press}.", _RENAME)
    if agent:
        return ok("broker", f"{settings.url} accepts this box. {agent.health.outbox.waiting} messages wait.")
    return ok("broker", f"{settings.url} accepts this box. Whether it may publish shows once the agent runs.")


def _is_online(heard: dict[str, bytes]) -> bool:
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        age_s = time.time() - datetime.fromisoformat(json.loads(heard[HEALTH])["time"]).timestamp()
        return json.loads(heard[STATUS])["online"] is True and age_s < _FRESH_S
    return False


def _listen(press: str, settings: MqttSettings) -> dict[str, bytes]:
    heard: dict[str, bytes] = {}

    def note(topic: str, payload: bytes, _retained: bool) -> None:
        heard[topic] = payload

    def wait_until(done: Callable[[], bool]) -> None:
        while not done():
            link.wait(0.05)

    client_id = f"presswear-{random_id()[:12]}"
    with closing(Board(0)) as board, closing(Connection(settings, client_id, None, board.bell)) as link:
        wait_until(lambda: link.accepted)
        for topic in () if settings.sparkplug else (HEALTH, STATUS):
            link.subscribe(full_topic(press, topic), partial(note, topic), lambda _reason: None)
        link.round_trip(lambda _reason: None)
        wait_until(lambda: link.idle)
        deadline = time.monotonic() + _RETAINED_S
        wait_until(lambda: time.monotonic() > deadline)
        link.disconnect()
    return heard
