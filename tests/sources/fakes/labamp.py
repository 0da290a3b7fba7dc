"""A Kistler LabAmp 5165A4 set to 500,000 N. The input after the press's channels has the cam."""

import json
import socket
import struct
import threading
import time
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.sources.fakes import press
from tests.sources.fakes.press import VOLTS_PER_COUNT

RANGE_N = 500_000
MOST_STREAMS = 3
OVERRUN, TIME_SKEW, RECONFIGURED, STOPPED = 1, 2, 3, 4


def data_frame(number, scans, time_s=0.0):
    body = struct.pack("<QI", int(time_s), int(time_s % 1 * 1e9)) + scans.astype("<f4").tobytes()
    return struct.pack("<HHIIHH", 1, 1, 16 + len(body), number % 2**32, 1, 1) + body


def event_frame(number, code, level=1):
    return struct.pack("<HHIIHHBBH", 1, 0, 20, number % 2**32, 1, 0, level, 0, code)


class Refused(Exception):
    pass


class Device(press.Device):
    def __init__(self, press, plugged=True, nested=False, buffer_bytes=1 << 24):
        super().__init__(press)
        self._plugged, self._nested, self._buffer_bytes, self._enabled = plugged, nested, buffer_bytes, True
        self.clients, self._streams, self._opened, self._link = [], {}, 0, None
        self.params = {"/daq/samplingRate": "6250", "/virtChannel/1/daq/enabled": "1"}
        self.params["/virtChannel/2/daq/enabled"] = "0"
        for n in range(1, 5):
            sensor, unit, span = (
                ("voltage", "V", 10) if n == press.tape.shape[1] else ("charge", "N", RANGE_N)
            )
            own = {"daq/enabled": "1", "daq/source": f"Sensor-{n}", "daq/unit": unit}
            own |= {
                "sensor/type/selected": "2" if unit == "V" else "0",
                f"sensor/type/{sensor}/physicalRange": str(span),
            }
            self.params |= {f"/measChannel/{n}/{name}": value for name, value in own.items()}
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.device, self.address = self, {"host": "127.0.0.1", "port": server.server_address[1]}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.tick_forever(self._tick)

    def plug(self):
        self._plugged = True

    def unplug(self):
        """As a power cut. It keeps its port, so that nothing else can come to listen there."""
        for stream in self._streams.values():
            stream.close()
        self._plugged, self.converter, self.clients, self._streams = False, None, [], {}

    def pull_cable(self):
        """It goes on running, and keeps its clients and streams."""
        self._plugged, self.converter = False, None

    def set(self, name, value):
        self.params[name] = value

    def event(self, code):
        self._send(event_frame(self._number, code))

    def overflow(self):
        self.converter.take(self.speed, self._scans)
        self.event(OVERRUN)

    def lose_frame(self):
        self.converter.take(self.speed, self._scans)
        self._number += 1

    def lose_bytes(self, count):
        self._send(self._next_frame()[:-count])

    def _send(self, frame):
        self._unsent += frame
        self._number += 1

    def _next_frame(self):
        volts = (
            self.converter.take(self.speed, self._scans)[:, [n - 1 for n in self._inputs]] * VOLTS_PER_COUNT
        )
        units = [self.params[f"/measChannel/{n}/daq/unit"] for n in self._inputs]
        return data_frame(
            self._number, volts * [RANGE_N / 10 if u == "N" else 1 for u in units], time.monotonic()
        )

    def _tick(self):
        if self.converter and len(self._unsent) > self._buffer_bytes:
            self.event(OVERRUN)
            self.converter = None
        for _ in range(2):
            if self.converter and self.converter.due(self.speed) >= self._scans:
                self._send(self._next_frame())
        if self._link and self._plugged:
            with suppress(OSError):
                del self._unsent[: self._link.send(self._unsent)]

    def answer(self, path, body):
        if "clientId" in body and body["clientId"] not in self.clients:
            raise Refused("unknown_client")
        return getattr(self, "_" + "_".join(path.split("/")[2:]).removeprefix("daq_"))(body) or {}

    def _param_set(self, body):
        for each in body["params"]:
            if each["name"] not in self.params or not isinstance(each["value"], str):
                raise Refused("invalid_argument")
            self.params[each["name"]] = each["value"]

    def _param_get(self, body):
        if not set(body["params"]) <= set(self.params):
            raise Refused("invalid_argument")
        return {"params": [{"name": name, "value": self.params[name]} for name in body["params"]]}

    def _measurement_enabled_set(self, body):
        self._enabled, self.converter = body["enabled"], None

    def _measurement_configuration_set(self, body):
        if not self._enabled:
            self._enabled, self._rate_hz = body["enabled"], int(self.params["/daq/samplingRate"])
            self._inputs = [n for n in range(1, 5) if self.params[f"/measChannel/{n}/daq/enabled"] == "1"]
            if len(self._inputs) + int(self.params["/virtChannel/1/daq/enabled"]) > 4:
                raise Refused("too_many_signals")

    def _measurement_metadata_get(self, body):
        signals = [
            {"name": f"Channel {n}", "offset": 4 * at, "dataType": "FLOAT32"}
            | {key: self.params[f"/measChannel/{n}/daq/{key}"] for key in ("source", "unit")}
            for at, n in enumerate(self._inputs)
        ]
        metadata = {"signalProvider": {"samplingRate": self._rate_hz, "signals": signals}}
        return {"metadata": {"measurement": metadata} if self._nested else metadata}

    def _stream_register(self, body):
        self.clients.append(str(uuid.uuid4()))
        return {"clientId": self.clients[-1]}

    def _stream_unregister(self, body):
        self.clients.remove(body["clientId"])

    def _stream_open(self, body):
        self._scans = body["measurements"][0]["scansPerFrame"] if "measurements" in body else 128
        if len(self._streams) >= MOST_STREAMS or (self._rate_hz > 2500 and self._scans < 512):
            raise Refused("no_open_stream")
        self._opened, self._number, self._unsent, self._link = self._opened + 1, 0, bytearray(), None
        self._streams[self._opened] = listener = socket.create_server(("127.0.0.1", 0))
        return {"streamId": self._opened, "port": listener.getsockname()[1]}

    def _stream_close(self, body):
        self._streams.pop(body["streamId"]).close()

    def _measurement_start(self, body):
        with self._streams[self._opened] as listener:
            self._streams[self._opened] = self._link = listener.accept()[0]
        self._link.setblocking(False)
        self._link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.begin(self._rate_hz)

    def _measurement_stop(self, body):
        self.converter = None


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        device = self.server.device
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])) or "{}")
        with device.lock:
            if not device.get("_plugged"):
                return
            try:
                reply = {"result": 0} | device.answer(self.path, body)
            except Refused as error:
                reply = {"result": 1, "error": {"namespace": "labamp", "reason": str(error), "detail": ""}}
        content = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
