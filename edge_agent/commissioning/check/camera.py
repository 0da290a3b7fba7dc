"""Judges the camera: through the running agent's health, or else by running it here for some seconds."""

import threading
from collections import Counter
from collections.abc import Iterator

from edge_agent.cameras.base import CameraSettings
from edge_agent.commissioning.check.line import Line, fail, ok, skip, warn
from edge_agent.messages.camera import CameraHealth
from edge_agent.service.clock import Clock
from edge_agent.types import PartSeen, Pixels
from edge_agent.vision.model import VisionModel

_TABLE_FIX = "Check its power, its cable and the [camera] table (docs/cameras.md)."
_TOO_MANY = 0.1  # of the frames that were wanted
_COUNTS = ("frames", "photos", "flagged", "spare", "unpaired", "dropped", "unreadable")


def directly(settings: CameraSettings, model: VisionModel | None, seconds: float) -> Iterator[Line]:
    from edge_agent.cameras.line import CameraLine

    flags: Counter[str] = Counter()

    def deliver(part: PartSeen, _pixels: Pixels) -> bool:
        flags.update(part.sighting.quality)
        return True

    # It looks at a few frames a second, and leaves every file where it is.
    trial = {"every": 1, "interval_s": 0.3, "delete": False}
    trial = {key: value for key, value in trial.items() if key in type(settings).model_fields}
    line = CameraLine(
        settings.model_copy(update=trial), Clock().now, lambda _: model, deliver, has_strokes=False
    )
    stopping = threading.Event()
    timer = threading.Timer(seconds, stopping.set)
    timer.start()
    try:
        line.run(stopping)
    finally:
        timer.cancel()
    # A box that is too slow for every frame may be fast enough for camera.every.
    yield _frames_line(settings, line.health().model_copy(update={"dropped": 0}), sorted(flags))


def through_agent(
    settings: CameraSettings, first: CameraHealth | None, last: CameraHealth | None, *, has_strokes: bool
) -> Iterator[Line]:
    """From the agent's health at the start and at the end of the check."""
    if first is None or last is None or last.kind != settings.kind:
        yield warn("camera", "The agent runs with another [camera] than the config now has.", "Restart it.")
        return
    health = last.model_copy(update={key: getattr(last, key) - getattr(first, key) for key in _COUNTS})
    yield _frames_line(settings, health, [])
    if has_strokes and health.frames:
        yield _pairing_line(settings, health)


def _frames_line(settings: CameraSettings, health: CameraHealth, flags: list[str]) -> Line:
    if health.fault or not health.connected:
        return fail("camera", health.fault or "The camera did not answer in this time.", _TABLE_FIX)
    if not health.frames:
        fix = "Check while the press runs (--seconds). If it ran, check the trigger."
        return warn("camera", f"{health.kind} is there, but no frame came.", fix)
    size = " of {} x {} pixels".format(*health.frame_size) if health.frame_size else ""
    finding = (
        f"{health.kind} gave {health.frames} frames{size}." + " They are simulated." * settings.simulated
    )
    unfit, looked_at = health.flagged + health.unreadable, health.photos + health.unreadable
    if health.unusable:
        return fail("camera", finding, health.unusable)
    if unfit > _TOO_MANY * looked_at:
        flags = flags or ["flagged"] * bool(health.flagged)
        words = " or ".join(flags + ["unreadable"] * bool(health.unreadable))
        finding = f"{finding} Of {looked_at} that were looked at, {unfit} were {words}."
        return (fail if unfit == looked_at else warn)(
            "camera", finding, "Check the light, focus, aim and bundle."
        )
    if health.dropped > _TOO_MANY * health.photos:
        finding = f"{finding} The box had no time or room for {health.dropped}."
        return warn("camera", finding, "Raise camera.every or camera.buffer_mb, or send smaller frames.")
    return ok("camera", finding)


def _pairing_line(settings: CameraSettings, health: CameraHealth) -> Line:
    if not health.photos + health.unpaired:
        return skip("pairing", "No frame was matched with a stroke in this time.")
    finding = f"{health.photos} photos have their stroke, and {health.unpaired} frames have none."
    fix = "Check the delay and the trigger (docs/cameras.md)."
    if (measured_ms := health.measured_delay_ms) is not None:
        finding += f" The delay measures {measured_ms:.0f} ms, give or take whole strokes,"
        finding += f" with {health.jitter_ms:.0f} ms of jitter."
        fix = f"The config has delay_ms = {settings.delay_ms:g}. Correct it, or steady the trigger."
    if health.restart_delay_ms is not None:
        finding += f" After the last stop, it was {health.restart_delay_ms:.0f} ms in all."
    if health.unpaired > _TOO_MANY * (health.frames - health.unpaired):
        return (warn if health.photos else fail)("pairing", finding, fix)
    return ok("pairing", finding)
