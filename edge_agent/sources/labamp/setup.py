"""Chooses the LabAmp's rate and inputs, and checks that its own scaling is what the config says."""

import math
from contextlib import suppress
from typing import NamedTuple, Self

from pydantic import Field, model_validator

from edge_agent.acquisition import Channel, DeviceFault, LiveSettings
from edge_agent.sources.labamp.rest import Metadata, Refusal, Rest

RATES_HZ = (
    1000, 2500, 6250, 10000, 12500, 25000, 31250, 50000, 62500, 78125, 100000, 125000, 156250, 200000, 208333,
)  # fmt: skip
INPUTS = (1, 2, 3, 4)
VIRTUAL_CHANNELS = (1, 2)
SENSOR_TYPES = {"0": "charge", "1": "iepe", "2": "voltage"}
KN_PER_UNIT = {"N": 0.001, "kN": 1.0, "MN": 1000.0, "lbf": 0.0044482216}
SAME_RANGE = 0.0005  # closer than the margin by which clipping is flagged


class LabAmpSettings(LiveSettings):
    host: str = Field(pattern=r"^[0-9A-Za-z:_-]{1,63}(\.[0-9A-Za-z_-]{1,63})*$", max_length=253)
    port: int = Field(default=80, ge=1, le=65_535)

    @model_validator(mode="after")
    def _fits_the_device(self) -> Self:
        if self.sample_rate_hz not in RATES_HZ:
            raise ValueError(f"sample_rate_hz must be one of {', '.join(map(str, RATES_HZ))}")
        if not set(self.inputs) <= set(INPUTS):
            raise ValueError("the inputs are 1 to 4, as on the front panel")
        return self


class Layout(NamedTuple):
    signals: int  # in a scan
    columns: list[int]  # those of the config's inputs
    volts_per_unit: list[float]


def set_up(rest: Rest, settings: LabAmpSettings) -> Layout:
    rest.do("daq/measurement/enabled/set", measurementId=1, enabled=False)
    unused = [f"/measChannel/{n}" for n in INPUTS if n not in settings.inputs]
    for channel in unused + [f"/virtChannel/{n}" for n in VIRTUAL_CHANNELS]:
        with suppress(Refusal):  # the 5165A1 has fewer
            rest.set(f"{channel}/daq/enabled", 0)
    for n in settings.inputs:
        rest.set(f"/measChannel/{n}/daq/enabled", 1)
    rest.set("/daq/samplingRate", int(settings.sample_rate_hz))
    on_request = {"triggerUpon": "request"}
    rest.do(
        "daq/measurement/configuration/set",
        measurementId=1,
        startTrigger=on_request,
        stopTrigger=on_request,
        signalProvider="daq-provider",
        enabled=True,
    )
    return _read_layout(rest, settings)


def _read_layout(rest: Rest, settings: LabAmpSettings) -> Layout:
    provider = rest.ask(Metadata, "daq/measurement/metadata/get", measurementId=1).provider
    if provider.sample_rate_hz != settings.sample_rate_hz:
        rates = f"{provider.sample_rate_hz:g} Hz, not {settings.sample_rate_hz:g}"
        raise DeviceFault("wrong_rate", f"The LabAmp stays at {rates}. Is another program using it?")
    places = sorted((signal.offset, signal.data_type) for signal in provider.signals)
    if places != [(4 * column, "FLOAT32") for column in range(len(places))]:
        raise DeviceFault("wrong_device", "The LabAmp's scans are not plain 32-bit floats.")
    streamed, signals = {signal.source: signal for signal in provider.signals}, []
    for n in settings.inputs:
        if (signal := streamed.get(rest.get(f"/measChannel/{n}/daq/source"))) is None:
            raise DeviceFault("wrong_setup", f"The LabAmp does not stream input {n}.")
        signals.append(signal)
    factors = [_volts_per_unit(rest, channel, signals[n].unit) for n, channel in enumerate(settings.channels)]
    return Layout(
        len(places), [signal.offset // 4 for signal in signals], factors + [1.0] * bool(settings.cam)
    )


def _volts_per_unit(rest: Rest, channel: Channel, unit: str) -> float:
    """A force is turned into the volts that the config's scaling turns back into it."""
    path, where = f"/measChannel/{channel.input}", f"Input {channel.input} of the LabAmp"
    if unit != "V" and unit not in KN_PER_UNIT:
        known = f"{', '.join(KN_PER_UNIT)} or V"
        raise DeviceFault(
            "wrong_setup", f"{where} measures in {unit[:20]!r}. On its web page, choose {known}."
        )
    factor = 1.0 if unit == "V" else KN_PER_UNIT[unit] / channel.nominal_kn_per_volt
    try:
        sensor = SENSOR_TYPES[rest.get(f"{path}/sensor/type/selected")]
        own_range = float(rest.get(f"{path}/sensor/type/{sensor}/physicalRange"))
    except (KeyError, ValueError):
        raise DeviceFault("wrong_device", f"{where} has an unknown sensor type or range.") from None
    if not math.isclose(own_range * factor, channel.full_scale_volts, rel_tol=SAME_RANGE):
        key = (
            f"full_scale_volts = {own_range:g}"
            if unit == "V"
            else f"range_kn = {own_range * KN_PER_UNIT[unit]:g}"
        )
        advice = f"Give channel {channel.name} {key}, or change the range on the LabAmp's web page."
        raise DeviceFault("wrong_setup", f"{where} has a range of {own_range:g} {unit}. {advice}")
    return factor
