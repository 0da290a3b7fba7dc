"""One connection to the broker, driven by one thread.

Each connection has a new paho client, so paho's own queue and retries never come into play.
"""

import select
import socket
import ssl
import struct
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.exception import MQTTException
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from edge_agent.errors import InputError
from edge_agent.mqtt.credentials import read_password, tls_context
from edge_agent.mqtt.settings import MqttSettings

WINDOW = 200  # unacknowledged messages, unless the broker allows fewer
SUCCESS = ReasonCode(PacketTypes.PUBACK)
_KEEPALIVE_S = 15
_PACKET_OVERHEAD_BYTES = 10
_NEVER_SUBSCRIBED = "presswear/ping"  # unsubscribing is answered in order, and changes nothing
OnAnswer: TypeAlias = Callable[[ReasonCode], None]
OnMessage: TypeAlias = Callable[[bytes, bool], None]  # the payload, and whether it is retained


class BrokerError(Exception):
    """The connection is over. The message is a sentence that says why."""


@dataclass(frozen=True, slots=True)
class Will:
    topic: str
    payload: bytes
    retain: bool


class Connection:
    def __init__(
        self, settings: MqttSettings, client_id: str, will: Will | None, wake: socket.socket
    ) -> None:
        """Opens the socket and asks to connect. `accepted` turns true in a later `wait`."""
        self.accepted = False
        self.heard_at = time.monotonic()
        self.is_v5 = settings.version == "5"
        self._settings, self._wake = settings, wake
        self._awaited: dict[int, OnAnswer] = {}
        self._waiting_since = self.heard_at
        self._window, self._largest_bytes = WINDOW, 2**28 - 1
        self._problem: str | None = None
        self._client = client = paho.Client(
            CallbackAPIVersion.VERSION2,
            client_id,
            protocol=paho.MQTTv5 if self.is_v5 else paho.MQTTv311,
            reconnect_on_failure=False,  # or paho would fall back to MQTT 3.1
        )
        client.max_inflight_messages = 0  # `room` does this, with the broker's own limit
        client.connect_timeout = settings.timeout_s
        if will:
            client.will_set(will.topic, will.payload, qos=1, retain=will.retain)
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_publish = lambda _c, _u, mid, reason, _p: self._answer(mid, reason)
        client.on_subscribe = lambda _c, _u, mid, reasons, _p: self._answer(mid, reasons[0])
        client.on_unsubscribe = lambda _c, _u, mid, _r, _p: self._answer(mid, SUCCESS)
        client.on_socket_register_write = lambda *_: None  # makes paho leave all writing to `wait`
        client.on_socket_open = lambda _c, _u, s: s.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # type: ignore[attr-defined]
        try:
            if settings.username:
                client.username_pw_set(settings.username, read_password(settings))
            if context := tls_context(settings):
                client.tls_set_context(context)
            client.connect(settings.host, settings.port, _KEEPALIVE_S)
        except InputError as error:
            raise BrokerError(str(error)) from error
        except ssl.SSLCertVerificationError as error:
            raise BrokerError(f"The broker's certificate is not trusted: {error.verify_message}.") from error
        except TimeoutError as error:
            raise self._silence() from error
        except OSError as error:
            raise BrokerError(f"{settings.url} cannot be reached: {error.strerror or error}.") from error

    @property
    def room(self) -> int:
        return self._window - len(self._awaited)

    @property
    def idle(self) -> bool:
        return not self._awaited

    def publish(self, topic: str, payload: bytes, on_answer: OnAnswer, *, retain: bool = False) -> None:
        if len(payload) + len(topic.encode()) + _PACKET_OVERHEAD_BYTES > self._largest_bytes:
            on_answer(
                ReasonCode(PacketTypes.DISCONNECT, "Packet too large")
            )  # sending would end the connection
        else:
            self._await(self._client.publish(topic, payload, qos=1, retain=retain).mid, on_answer)

    def publish_unanswered(self, topic: str, payload: bytes) -> None:
        self._client.publish(topic, payload, qos=0)

    def round_trip(self, on_answer: OnAnswer) -> None:
        """The answer shows that the broker has read all that was sent before."""
        self._await(self._client.unsubscribe(_NEVER_SUBSCRIBED)[1], on_answer)

    def subscribe(self, topic: str, on_message: OnMessage, on_answer: OnAnswer) -> None:
        self._client.message_callback_add(topic, lambda _c, _u, m: on_message(bytes(m.payload), m.retain))
        if self.is_v5:  # otherwise a retained message looks like any other to those already subscribed
            _, mid = self._client.subscribe(topic, options=SubscribeOptions(qos=1, retainAsPublished=True))
        else:
            _, mid = self._client.subscribe(topic, qos=1)
        self._await(mid, on_answer)

    def wait(self, timeout_s: float) -> None:
        """Write, wait for the broker or a wake-up, and read. All callbacks run in here."""
        client = self._client
        client.loop_write()
        if (link := client.socket()) is not None:
            buffered = isinstance(link, ssl.SSLSocket) and link.pending()
            writing = [link] if client.want_write() else []
            readable, writable, _ = select.select(
                [link, self._wake], writing, [], 0 if buffered else timeout_s
            )
            if self._wake in readable:
                self._wake.recv(4096)
            if buffered or link in readable or writable:  # a large message on a slow link is no silence
                self._waiting_since = time.monotonic()
            if buffered or link in readable:
                self._read()
            client.loop_misc()
        if self._problem or client.socket() is None:
            raise BrokerError(self._problem or "The connection to the broker was lost.")
        expects_answer = self._awaited or not self.accepted
        if expects_answer and time.monotonic() - self._waiting_since > self._settings.timeout_s:
            raise self._silence()

    def disconnect(self, *, with_will: bool = False) -> None:
        reason = "Disconnect with will message" if with_will else "Normal disconnection"
        self._client.disconnect(ReasonCode(PacketTypes.DISCONNECT, reason) if self.is_v5 else None)
        self._client.loop_write()

    def close(self) -> None:
        if (link := self._client.socket()) is not None:
            link.close()

    def _read(self) -> None:
        try:
            self._client.loop_read()
        except (ValueError, KeyError, IndexError, struct.error, MQTTException) as error:
            raise BrokerError(f"The broker's answer is not valid MQTT {self._settings.version}.") from error

    def _await(self, mid: int | None, on_answer: OnAnswer) -> None:
        if not self._awaited:
            self._waiting_since = time.monotonic()
        if mid is not None:  # None where the socket is gone, which `wait` reports
            self._awaited[mid] = on_answer

    def _answer(self, mid: int, reason: ReasonCode) -> None:
        if on_answer := self._awaited.pop(mid, None):
            self.heard_at = time.monotonic()
            on_answer(reason)

    def _silence(self) -> BrokerError:
        return BrokerError(f"The broker is silent: no answer within {self._settings.timeout_s:g} s.")

    def _on_connect(self, _client: Any, _data: Any, _flags: Any, reason: ReasonCode, properties: Any) -> None:
        if reason.is_failure:
            hint = _CONNECT_HINTS.get(reason.value, "")
            self._problem = f"The broker refused the connection: {reason}.{hint}"
            return
        self.accepted = True
        self._window = min(WINDOW, getattr(properties, "ReceiveMaximum", WINDOW))
        self._largest_bytes = getattr(properties, "MaximumPacketSize", self._largest_bytes)

    def _on_disconnect(
        self, _client: Any, _data: Any, flags: Any, reason: ReasonCode, _properties: Any
    ) -> None:
        if self._problem:
            return
        if flags.is_disconnect_packet_from_server:
            self._problem = f"The broker ended the connection: {reason}."
        elif reason == "Keep alive timeout":
            self._problem = "The broker is silent: it does not answer pings."
        elif not self.accepted:
            self._problem = (
                "The broker closed the connection before accepting it. "
                "Check mqtt:// or mqtts://, the client certificate and the MQTT version."
            )


_CONNECT_HINTS = {
    0x84: ' If it speaks only MQTT 3.1.1, set mqtt.version = "3.1.1".',
    0x86: " Check the username and password.",
    0x87: " Check the username and password.",
}
