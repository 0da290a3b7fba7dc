"""The demo's stand-in for an MES. All that the view shows of the agent has come through the broker."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import Any, TypeAlias

from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion

from edge_agent.errors import InputError
from edge_agent.messages.topics import HEALTH, QUEUED, STATUS, full_topic
from edge_agent.mqtt.credentials import tls_context
from edge_agent.mqtt.settings import MqttSettings

Received: TypeAlias = tuple[str, dict[str, Any]]  # the topic's last level, and the message


@contextmanager
def subscription(settings: MqttSettings, press: str) -> Iterator[SimpleQueue[Received]]:
    received: SimpleQueue[Received] = SimpleQueue()
    subscribed = threading.Event()
    newest = dict.fromkeys(QUEUED, 0)
    retained = {full_topic(press, STATUS)}

    def on_connect(*_: Any) -> None:
        client.subscribe(full_topic(press, "#"), qos=1)

    def on_message(_client: Any, _data: Any, raw: paho.MQTTMessage) -> None:
        if (topic := raw.topic.removeprefix(full_topic(press, ""))) not in QUEUED:
            retained.add(raw.topic)
            if topic == HEALTH and raw.payload:
                received.put((topic, json.loads(raw.payload)))
        elif (message := json.loads(raw.payload))["seq"] > newest[topic]:
            newest[topic] = message["seq"]
            received.put((topic, message))

    client = paho.Client(CallbackAPIVersion.VERSION2)
    client.on_connect = on_connect
    client.on_subscribe = lambda *_: subscribed.set()
    client.on_message = on_message
    if context := tls_context(settings):
        client.tls_set_context(context)
    try:
        client.connect(settings.host, settings.port)
    except OSError as error:
        raise InputError(f"The broker {settings.url} cannot be reached: {error.strerror or error}.") from None
    client.loop_start()
    try:
        if not subscribed.wait(settings.timeout_s):
            raise InputError(f"The broker {settings.url} does not accept an anonymous subscriber.")
        yield received
    finally:
        with suppress(RuntimeError):  # the broker is gone
            for topic in list(retained):  # leave nothing on it
                client.publish(topic, b"", qos=1, retain=True).wait_for_publish(1)
        client.disconnect()
        client.loop_stop()
