"""Judges a reading: device, rate, sensors, strokes and the box's speed."""

from collections.abc import Iterator

from edge_agent.commissioning.check.line import Line, fail, ok, skip, warn
from edge_agent.commissioning.check.measure import Reading
from edge_agent.messages.reports import SensorHealth, SourceHealth
from edge_agent.service.config import Config
from edge_agent.types import Signal

_LOW_RANGE, _HIGH_RANGE = 0.1, 0.9  # a dull tool or a strong coil needs room above
_NOISY = 0.01  # of the peak; wear may move the force by only a few per cent
_BUSY, _TOO_BUSY = 0.5, 0.8  # of one core, since the agent's threads share Python's lock


def lines(config: Config, signal: Signal, reading: Reading) -> Iterator[Line]:
    source = reading.source
    yield _device_line(config, signal, source)
    if source.measured_rate_hz:
        yield _rate_line(config, source.measured_rate_hz, source.sample_rate_hz)
    if source.connected is False:
        yield skip("strokes", "Sensors, strokes and speed need the device.")
        return
    if source.connected and not source.sensors:
        yield warn(
            "sensor", "Too few samples came to judge the sensors.", "Check again, with more --seconds."
        )
    for sensor in source.sensors:
        yield _sensor_line(sensor, signal, has_strokes=reading.strokes > 0)
    yield _strokes_line(reading)
    yield _speed_line(reading)


def _device_line(config: Config, signal: Signal, source: SourceHealth) -> Line:
    if source.connected is False:
        fault = source.fault or "The device delivered no samples in this time."
        return fail("device", fault, "Check its power, its cable and the [source] table (docs/sources.md).")
    if source.gaps:
        finding = f"The signal broke off {source.gaps} times during the check."
        return fail("device", finding, "Check the cable, leave out any USB hub, or lower sample_rate_hz.")
    names = tuple(sensor.name for sensor in source.sensors) or signal.channels
    if (source.kind, source.sample_rate_hz, names) != (
        config.source.kind,
        signal.sample_rate_hz,
        signal.channels,
    ):
        return warn("device", "The agent runs with another [source] than the config now has.", "Restart it.")
    marked = " The signal is simulated." if source.simulated else ""
    return ok("device", f"{source.kind} gives {', '.join(names)} at {source.sample_rate_hz:g} Hz.{marked}")


def _rate_line(config: Config, measured_hz: float, configured_hz: float) -> Line:
    off_pct = 100 * (measured_hz / configured_hz - 1)
    finding = f"Measured {measured_hz:.0f} Hz, configured {configured_hz:g} Hz ({off_pct:+.2f} %)."
    if abs(off_pct) > config.source.model_dump().get("rate_tolerance_pct", float("inf")):
        return fail(
            "rate", finding, "Set sample_rate_hz to what the device sends. For a DATAQ, see shared_clock."
        )
    return ok("rate", finding)


def _sensor_line(sensor: SensorHealth, signal: Signal, *, has_strokes: bool) -> Line:
    share, noise_kn = sensor.range_share or 0.0, sensor.noise_kn or 0.0
    finding = f"{sensor.name}: noise {noise_kn:.3g} kN, {100 * share:.0f} % of the range used."
    if sensor.findings:
        return fail(
            "sensor", f"{finding} Found: {', '.join(sensor.findings)}.", " ".join(sensor.findings.values())
        )
    if share > _HIGH_RANGE:
        return warn("sensor", finding, "Choose a wider range on the amplifier, and enter it in the config.")
    if has_strokes and share < _LOW_RANGE:
        return warn(
            "sensor", finding, "Choose a narrower range on the amplifier, and enter it in the config."
        )
    full_scale_kn = dict(zip(signal.channels, signal.full_scale or (), strict=False)).get(sensor.name)
    if has_strokes and full_scale_kn and noise_kn > _NOISY * share * full_scale_kn:
        return warn("sensor", finding, "Ground the shield at one end, and lay the cable away from drives.")
    return ok("sensor", finding)


def _strokes_line(reading: Reading) -> Line:
    if not reading.strokes:
        fix = "Check while the press runs, for five strokes or more (--seconds). If it ran, check `input`."
        return warn("strokes", "None was found.", fix)
    rate = f", at {reading.strokes_per_minute:.0f} a minute" if reading.strokes_per_minute else ""
    return ok("strokes", f"{reading.strokes} found{rate}.")


def _speed_line(reading: Reading) -> Line:
    if reading.core_share is None:
        return skip("speed", "It can be judged only with strokes at a press's own rate, and a sound bundle.")
    share = reading.core_share
    finding = f"{reading.strokes_per_minute:.0f} strokes a minute take {100 * share:.0f} % of one core."
    fix = "Lower sample_rate_hz, read fewer channels, or use a faster box."
    if share > _BUSY:
        return (fail if share > _TOO_BUSY else warn)("speed", finding, fix)
    return ok("speed", f"{finding} This box is fast enough.")
