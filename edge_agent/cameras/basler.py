"""A Basler camera through pypylon: free-running, or triggered by the press or by the agent."""

import math
import os
from contextlib import suppress
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from edge_agent.cameras.base import WAIT_S, Camera, CameraFault, CameraSettings, Link, Shot, Shots
from edge_agent.errors import InputError
from edge_agent.messages.config_table import ConfigPath
from edge_agent.messages.values import Name
from edge_agent.types import Pixels

_TRANSPORTS = {"usb": "BaslerUsb", "gige": "BaslerGigE", "emulator": "BaslerCamEmu"}
_BUFFERS = 4  # pylon's ten would be 400 MB of the largest frames
_MOST_LOST = 1000
_TRIGGERED_MS = 3000  # from a software trigger to its frame


class BaslerSettings(CameraSettings):
    interface: Literal["usb", "gige", "emulator"]
    serial: Name | None = None
    features_file: ConfigPath | None = None
    exposure_us: PositiveFloat | None = None
    fps: PositiveFloat | None = None
    trigger_line: str = Field(default="Line1", pattern=r"^Line[1-9]$")
    trigger_edge: Literal["rising", "falling"] = "rising"


class BaslerCamera(Camera):
    Settings = BaslerSettings
    EXAMPLE = """\
[camera]
kind = "basler"
interface = "usb"  # or "gige"
trigger = "hardware"  # a cam or a part sensor on Line1; or "software", or "free"
# features_file = "camera.pfs"  # exposure, gain and format, saved from the pylon Viewer
delay_ms = 0  # from the force peak to the frame; `edge-agent check` measures it
"""

    def __init__(self, settings: BaslerSettings) -> None:
        if settings.interface == "emulator":
            os.environ.setdefault("PYLON_CAMEMU", "1")
        try:
            from pypylon import genicam, pylon
        except ImportError:
            raise InputError('A Basler camera needs an extra: pip install ".[basler]"') from None
        self._settings, self._pylon, self._genicam = settings, pylon, genicam
        self._transport: Any = None
        self.device: Any = None  # pylon's InstantCamera, while it is connected

    def shots(self, link: Link) -> Shots:
        # pylon's own messages hold handles and addresses, so they would make each alarm a new one.
        fault = (
            "The Basler camera cannot be opened. Another program may hold it, or its udev rule is missing."
        )
        try:
            self.device = self._pylon.InstantCamera(self._find())
            self.device.Open()
            fault = "The Basler camera refuses a setting. Check the [camera] table and its features_file."
            self._set_up(self.device)
            fault = "The Basler camera was unplugged or stopped answering."
            yield from self._grab(self.device, link)
            raise CameraFault(fault)
        except self._genicam.GenericException as error:
            raise CameraFault(fault) from error
        finally:
            device, self.device = self.device, None
            if device is not None:
                with suppress(self._genicam.GenericException):
                    device.DestroyDevice()

    def _find(self) -> Any:
        """On one transport only. The factory would also broadcast on the plant's network."""
        settings = self._settings
        if self._transport is None:
            self._transport = self._pylon.TlFactory.GetInstance().CreateTl(_TRANSPORTS[settings.interface])
        present = () if self._transport is None else self._transport.EnumerateDevices()
        found = [each for each in present if settings.serial in (None, each.GetSerialNumber())]
        if not found:
            which = f" with the serial number {settings.serial}" if settings.serial else ""
            raise CameraFault(f"No Basler camera{which} is on {settings.interface}. Check its cable.")
        if len(found) > 1:
            serials = ", ".join(sorted(each.GetSerialNumber() for each in found))
            raise CameraFault(f"There are several Basler cameras. Set camera.serial to one of {serials}.")
        return self._transport.CreateDevice(found[0])

    def _set_up(self, device: Any) -> None:
        settings, nodes = self._settings, device.GetNodeMap()
        if settings.features_file:
            self._pylon.FeaturePersistence.Load(str(settings.features_file), nodes, True)
        # Older GigE cameras follow version 1 of the feature naming convention.
        suffix = "" if device.GetSfncVersion() >= self._pylon.Sfnc_2_0_0 else "Abs"
        features: dict[str, object] = {"TriggerSelector": "FrameStart"}
        features["TriggerMode"] = "Off" if settings.trigger == "free" else "On"
        if settings.trigger == "software":
            features["TriggerSource"] = "Software"
        if settings.trigger == "hardware":
            features["TriggerSource"] = settings.trigger_line
            features["TriggerActivation"] = f"{settings.trigger_edge.title()}Edge"
        if settings.exposure_us:
            features |= {"ExposureAuto": "Off", f"ExposureTime{suffix}": settings.exposure_us}
        if settings.fps:
            features |= {"AcquisitionFrameRateEnable": True, f"AcquisitionFrameRate{suffix}": settings.fps}
        for name, value in features.items():
            getattr(device, name).Value = value
        device.MaxNumBuffer.Value = _BUFFERS

    def _grab(self, device: Any, link: Link) -> Shots:
        pylon, by_software = self._pylon, self._settings.trigger == "software"
        block = math.inf
        device.StartGrabbing(pylon.GrabStrategy_OneByOne)
        while not device.IsCameraDeviceRemoved():
            if by_software and not link.await_trigger():
                yield None
                continue
            if by_software:
                device.WaitForFrameTriggerReady(_TRIGGERED_MS, pylon.TimeoutHandling_ThrowException)
                device.ExecuteSoftwareTrigger()
                time_s = link.now()
                result = device.RetrieveResult(_TRIGGERED_MS, pylon.TimeoutHandling_ThrowException)
            else:
                result = device.RetrieveResult(int(1000 * WAIT_S), pylon.TimeoutHandling_Return)
                time_s = link.now()
            shot = None
            if result.IsValid():
                # The camera numbers its frames, also those that never came. On GigE the number wraps.
                step, block = result.BlockID - block, result.BlockID
                shot = self._shot(result, time_s, int(step) if 0 < step <= _MOST_LOST else 1)
                result.Release()
            yield shot

    def _shot(self, result: Any, time_s: float, triggers: int) -> Shot:
        """It keeps a copy in the camera's own format, which is often a third of the size."""
        if not result.GrabSucceeded():
            return Shot(time_s, _incomplete, triggers=triggers)
        image = self._pylon.PylonImage()
        image.CopyImage(result)
        raw = np.frombuffer(image.GetMemoryView(), np.uint8)
        return Shot(time_s, partial(self._convert, image), raw, triggers=triggers)

    def _convert(self, image: Any) -> Pixels:
        converter = self._pylon.ImageFormatConverter()
        converter.OutputPixelFormat = self._pylon.PixelType_BGR8packed
        converter.MaxNumThreads.Value = 1
        try:
            return np.asarray(converter.Convert(image).GetArray(), np.uint8)
        except self._genicam.GenericException:
            raise InputError("pylon cannot convert the camera's pixel format. Choose another.") from None


def _incomplete() -> Pixels:
    raise InputError("A frame from the Basler camera was incomplete. Check the cable and its bandwidth.")
