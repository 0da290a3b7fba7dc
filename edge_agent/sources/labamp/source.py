"""Opens the LabAmp's stream, reads it, and gives it back."""

import socket
from contextlib import suppress

import numpy as np

from edge_agent.acquisition import WAIT_S, DeviceFault, LiveSource, Stream
from edge_agent.acquisition.driver import BLOCK_S, SILENCE_S
from edge_agent.sources.labamp.frames import Frames
from edge_agent.sources.labamp.rest import Client, OpenStream, Rest
from edge_agent.sources.labamp.setup import LabAmpSettings, Layout, set_up

FEWEST_SCANS = 512  # in a frame, above the following rate
SLOW_RATE_HZ = 2500
RECEIVE_BYTES = 1 << 16


class LabAmpSource(LiveSource):
    Settings = LabAmpSettings
    settings: LabAmpSettings
    EXAMPLE = """\
[source]
kind = "labamp"  # Kistler LabAmp 5165A. Set each sensor's sensitivity, unit and range on its web page.
host = "labamp.example"  # its name or address
sample_rate_hz = 10000  # one of its own rates, such as 10000, 25000, 50000 or 100000
channels = [
    # The inputs are 1 to 4. range_kn repeats the range on the web page, and is checked against it.
    { name = "punch", input = 1, range_kn = 100.0 },
]
# cam = { input = 4 }  # a cam signal on an input that is set to voltage
"""

    def __init__(self, settings: LabAmpSettings) -> None:
        super().__init__(settings)
        self._rest = Rest(settings.host, settings.port)
        # The device has only three streams, so what a pulled cable left open is closed at the next contact.
        self._owed_calls: list[tuple[str, dict[str, object]]] = []

    def stream(self) -> Stream:
        rest = self._rest
        self._give_back()
        layout = set_up(rest, self.settings)
        try:
            client = rest.ask(Client, "daq/stream/register").id
            self._owed_calls.append(("daq/stream/unregister", {"clientId": client}))
            opened = rest.ask(OpenStream, "daq/stream/open", clientId=client, **self._framing())
            self._owed_calls.append(("daq/stream/close", {"clientId": client, "streamId": opened.id}))
            with socket.create_connection((self.settings.host, opened.port), SILENCE_S) as link:
                self._owed_calls.append(("daq/measurement/stop", {"measurementId": 1}))
                rest.do("daq/measurement/start", measurementId=1)
                yield from _read(link, layout)
        finally:
            with suppress(OSError):
                self._give_back()

    def _framing(self) -> dict[str, object]:
        rate_hz = self.settings.sample_rate_hz
        if rate_hz <= SLOW_RATE_HZ:
            return {"measurementIds": [1]}
        scans = max(FEWEST_SCANS, round(rate_hz * BLOCK_S))
        return {"measurements": [{"measurementId": 1, "scansPerFrame": scans}]}

    def _give_back(self) -> None:
        while self._owed_calls:
            path, body = self._owed_calls[-1]
            with suppress(DeviceFault):  # it has restarted, and forgotten us
                self._rest.do(path, **body)
            self._owed_calls.pop()


def _read(link: socket.socket, layout: Layout) -> Stream:
    frames, factors = Frames(layout.signals), np.array(layout.volts_per_unit, np.float32)
    link.settimeout(WAIT_S)
    while True:
        try:
            received = link.recv(RECEIVE_BYTES)
        except TimeoutError:
            yield None
            continue
        if not received:
            return
        # Frames that came together are one block, since only the last of them tells the time.
        scans = list(frames.feed(received))
        yield np.concatenate(scans)[:, layout.columns] * factors if scans else None
