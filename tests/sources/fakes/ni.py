"""NI's gRPC device server with one device, Dev1, on the stubs that `nidaqmx` ships."""

import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
from nidaqmx._stubs import nidaqmx_pb2 as wire
from nidaqmx._stubs import nidaqmx_pb2_grpc

from tests.sources.fakes import press
from tests.sources.fakes.press import VOLTS_PER_COUNT

TIMEBASE_HZ = 1_000_000
CONTINUOUS, GROUP_BY_CHANNEL = 10123, 0


class Device(press.Device, nidaqmx_pb2_grpc.NiDAQmxServicer):
    def __init__(self, press, plugged=True):
        super().__init__(press)
        self._plugged, self._error, self._owner, self.tasks = plugged, None, None, {}
        self._server = grpc.server(ThreadPoolExecutor(4))
        nidaqmx_pb2_grpc.add_NiDAQmxServicer_to_server(self, self._server)
        self.address = {"server": f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"}
        self._server.start()
        self._loses_clear = False

    def plug(self):
        self._plugged = True

    def unplug(self):
        self._plugged, self._error = False, -201003

    def overflow(self):
        self._error = -200279

    def break_connection(self):
        """Neither the next read nor the client's ClearTask gets through, so its task stays."""
        self._error, self._loses_clear = "unavailable", True

    def _fail(self, context, code, *more):
        if code == "unavailable":
            context.abort(grpc.StatusCode.UNAVAILABLE, "")
        context.set_trailing_metadata([("ni-error", str(code)), *more])
        context.abort(grpc.StatusCode.UNKNOWN, f"Error {code} of the fake.")

    def GetSystemInfoAttributeUInt32(self, request, context):
        return wire.GetSystemInfoAttributeUInt32Response(value=24)

    def CreateTask(self, request, context):
        is_new = request.session_name not in self.tasks
        self.tasks.setdefault(request.session_name, {"inputs": [], "volts": []})
        return wire.CreateTaskResponse(task={"name": request.session_name}, new_session_initialized=is_new)

    def GetTaskAttributeString(self, request, context):
        return wire.GetTaskAttributeStringResponse(value=request.task.name)

    def CreateAIVoltageChan(self, request, context):
        name, number = request.physical_channel.split("/ai")
        if name != "Dev1" or not self._plugged:
            self._fail(context, -200220)
        self.tasks[request.task.name]["inputs"].append(int(number))
        self.tasks[request.task.name]["volts"].append(request.max_val)
        return wire.CreateAIVoltageChanResponse()

    def CfgSampClkTiming(self, request, context):
        assert request.sample_mode_raw == CONTINUOUS
        rate_hz = TIMEBASE_HZ / (TIMEBASE_HZ // request.rate)
        self.tasks[request.task.name] |= {"rate_hz": rate_hz, "buffer": request.samps_per_chan}
        return wire.CfgSampClkTimingResponse()

    def GetTimingAttributeDouble(self, request, context):
        return wire.GetTimingAttributeDoubleResponse(value=self.tasks[request.task.name]["rate_hz"])

    def StartTask(self, request, context):
        if self._owner in self.tasks:
            self._fail(context, -50103)
        with self.lock:
            self._owner, self._error = request.task.name, None if self._plugged else -201003
            self.begin(self.tasks[self._owner]["rate_hz"])
        return wire.StartTaskResponse()

    def ReadAnalogF64(self, request, context):
        assert request.fill_mode_raw == GROUP_BY_CHANNEL
        task, scans = self.tasks[request.task.name], request.num_samps_per_chan
        deadline = time.monotonic() + request.timeout
        while True:
            with self.lock:
                due = self.converter.due(self.speed) if self.converter else 0
                late = due < scans and time.monotonic() > deadline
                if code := self._error or (due > task["buffer"] and -200279) or (late and -200284):
                    self._fail(context, code, ("ni-samps-per-chan-read", "0"))
                if due >= scans:
                    volts = self.converter.take(self.speed, scans)[:, task["inputs"]] * VOLTS_PER_COUNT
                    break
            time.sleep(0.001)
        volts = np.clip(volts, -np.array(task["volts"]), task["volts"])
        return wire.ReadAnalogF64Response(read_array=volts.T.ravel().tolist(), samps_per_chan_read=scans)

    def ClearTask(self, request, context):
        if self._loses_clear:
            self._loses_clear = False
            self._fail(context, "unavailable")
        del self.tasks[request.task.name]
        if self._owner == request.task.name:
            self._owner = self.converter = None
        return wire.ClearTaskResponse()
