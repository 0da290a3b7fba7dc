"""Any analog input device of NI-DAQmx, on this box or behind NI's gRPC device server.

Tested with the real `nidaqmx` package against a fake server. It has met neither hardware nor NI's driver.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from typing import Any, Literal

import numpy as np
from pydantic import Field

from edge_agent.acquisition import DeviceFault, LiveSettings, LiveSource, Stream
from edge_agent.acquisition.driver import BLOCK_S, SILENCE_S
from edge_agent.acquisition.settings import AMPLIFIER_VOLTS
from edge_agent.errors import InputError
from edge_agent.messages.values import random_id

BUFFER_S = 5.0
CALL_S = SILENCE_S + 1  # for any call to a server
SAME_RATE = 0.001
CAUSES = {
    -200279: "overflow",  # of the host's buffer
    -200361: "overflow",  # of the device's
    -200010: "overflow",
    -200284: "silence",
    -200220: "unplugged",  # or a wrong name
    -201003: "unplugged",
    -50103: "busy",
}


class NiSettings(LiveSettings):
    device: str = Field(pattern=r"^[0-9A-Za-z_-]{1,128}$")
    terminals: Literal["default", "rse", "nrse", "diff", "pseudo_diff"] = "default"
    server: str | None = Field(default=None, pattern=r"^[0-9A-Za-z._-]{1,253}:[0-9]{1,5}$")


class NiSource(LiveSource):
    Settings = NiSettings
    settings: NiSettings
    EXAMPLE = """\
[source]
kind = "ni"  # needs NI's driver, and presswear installed with the extra [ni]
device = "Dev1"  # as NI's tools name it, or a module such as cDAQ1Mod1
sample_rate_hz = 10000  # of each channel
channels = [
    # input = 0 is ai0. Or scale by range_kn (at 10 V), or by sensitivity_pc_per_n and range_pc.
    { name = "punch", input = 0, kn_per_volt = 100.0 },
]
# cam = { input = 1 }  # a cam signal of up to 10 V on an analog input
# terminals = "rse"  # or nrse, diff or pseudo_diff; left out, the device's default
# server = "daq.example:31763"  # NI's gRPC device server, where the device is on another computer
"""

    def __init__(self, settings: NiSettings) -> None:
        if not (find_spec("nidaqmx") and find_spec("grpc")):
            raise InputError('The source ni needs an extra. Install presswear with: pip install ".[ni]"')
        super().__init__(settings)
        self._task_name = f"presswear-{random_id()}"

    def stream(self) -> Stream:
        from nidaqmx import errors
        from nidaqmx.stream_readers import AnalogMultiChannelReader

        try:
            with self._task() as task:
                self._set_up(task)
                reader = AnalogMultiChannelReader(task.in_stream)
                reader.verify_array_shape = False  # it would ask the device before each read
                scans = max(1, round(self.signal.sample_rate_hz * BLOCK_S))
                task.start()
                while True:
                    volts = np.empty((len(self.settings.inputs), scans))
                    if reader.read_many_sample(volts, scans, timeout=SILENCE_S) != scans:
                        raise DeviceFault("samples_lost", "NI-DAQmx returned fewer samples than were asked.")
                    yield volts.T
        except errors.DaqError as error:
            cause = CAUSES.get(error.error_code, "device_error")
            raise DeviceFault(cause, f"NI-DAQmx: {' '.join(str(error).split())[:400]}") from error
        except errors.RpcError as error:
            raise DeviceFault(
                "unplugged", f"NI's server at {self.settings.server} does not answer."
            ) from error
        except errors.Error as error:
            raise DeviceFault("no_driver", " ".join(str(error).split())) from error

    @contextmanager
    def _task(self) -> Iterator[Any]:
        import nidaqmx

        with _channel(self.settings.server) as channel:
            options = channel and nidaqmx.GrpcSessionOptions(channel, self._task_name)
            # A server keeps the task of a broken connection, and with it the device. This takes it over.
            nidaqmx.Task(self._task_name, grpc_options=options).close()
            task = nidaqmx.Task(self._task_name, grpc_options=options)
            try:
                yield task
            finally:
                with suppress(nidaqmx.errors.Error):  # it would hide why the reading ended
                    task.close()

    def _set_up(self, task: Any) -> None:
        from nidaqmx.constants import AcquisitionType, TerminalConfiguration

        settings, rate_hz = self.settings, self.signal.sample_rate_hz
        ranges = [channel.full_scale_volts for channel in settings.channels] + [AMPLIFIER_VOLTS]
        terminals = TerminalConfiguration[settings.terminals.upper()]
        for number, volts in zip(settings.inputs, ranges, strict=False):
            task.ai_channels.add_ai_voltage_chan(
                f"{settings.device}/ai{number}", terminal_config=terminals, min_val=-volts, max_val=volts
            )
        task.timing.cfg_samp_clk_timing(
            rate_hz, sample_mode=AcquisitionType.CONTINUOUS, samps_per_chan=round(BUFFER_S * rate_hz)
        )
        if abs((nearest_hz := task.timing.samp_clk_rate) / rate_hz - 1) > SAME_RATE:
            advice = f"Set source.sample_rate_hz = {nearest_hz:.7g}."
            raise DeviceFault("wrong_rate", f"The device cannot sample at {rate_hz:g} Hz. {advice}")


class _WithDeadlines:
    """A gRPC channel whose calls end. `nidaqmx` sets no deadline, so a pulled cable would hang it."""

    def __init__(self, channel: Any) -> None:
        self._channel = channel

    def unary_unary(self, *args: Any, **options: Any) -> Any:
        return partial(self._channel.unary_unary(*args, **options), timeout=CALL_S)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._channel, name)


@contextmanager
def _channel(server: str | None) -> Iterator[_WithDeadlines | None]:
    import grpc

    if server is None:
        yield None
        return
    # Without a pool of its own, a new channel would inherit the old one's long back-off.
    options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
    with grpc.insecure_channel(f"dns:///{server}", options) as channel:
        yield _WithDeadlines(channel)
