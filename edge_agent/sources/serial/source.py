"""Reads the port and scales what the parser finds."""

import time
from contextlib import suppress

from edge_agent.acquisition import LiveSource, Loss, Stream
from edge_agent.acquisition.driver import BLOCK_S
from edge_agent.acquisition.port import open_port
from edge_agent.sources.serial.frames import Frames
from edge_agent.sources.serial.lines import Lines
from edge_agent.sources.serial.settings import SerialSettings
from edge_agent.types import Floats


class SerialSource(LiveSource):
    Settings = SerialSettings
    settings: SerialSettings
    EXAMPLE = """\
[source]
kind = "serial"  # a device that sends one line or frame for each scan, at a steady rate
port = "/dev/serial/by-id/usb-board"  # the name that `ls /dev/serial/by-id` shows
baud = 921600
sample_rate_hz = 5000
text = { columns = 1, delimiter = ",", line_bytes = 6 }  # the longest line, with its ending
# frame = { sync = "AA 55", fields = ["counter8", "int16", "sum8"] }  # or, in place of text
volts_per_count = 0.0048828  # left out, the values are volts
zero_count = 2048
channels = [
    # input counts a scan's values from 0. full_scale_volts is how far from zero the device clips.
    { name = "punch", input = 0, kn_per_volt = 100.0, full_scale_volts = 9.995 },
]
# start_command = "start\\r\\n"
"""

    def stream(self) -> Stream:
        settings, parser = self.settings, self._parser()
        block_bytes = settings.scan_bytes * max(1, round(settings.sample_rate_hz * BLOCK_S))
        with open_port(settings.port, settings.baud, settings.parity[0].upper(), settings.stop_bits) as port:
            ready_at = time.monotonic() + settings.start_delay_s
            while time.monotonic() < ready_at:
                port.read(block_bytes)
                yield None
            try:
                port.write(settings.start_command.encode())
                while True:
                    for item in parser.feed(port.read(block_bytes)):
                        yield item if isinstance(item, Loss) else self._in_volts(item)
                    yield None
            finally:
                with suppress(OSError):
                    port.write(settings.stop_command.encode())

    def _in_volts(self, scans: Floats) -> Floats:
        return (scans[:, self.settings.inputs] - self.settings.zero_count) * self.settings.volts_per_count

    def _parser(self) -> Lines | Frames:
        settings = self.settings
        if settings.frame:
            return Frames(settings.frame)
        assert settings.text
        ranges = {each.input: each.full_scale_volts / settings.volts_per_count for each in settings.channels}
        return Lines(settings.text, ranges)
