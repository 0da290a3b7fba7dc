"""The box itself: disk, clock and sockets."""

import ctypes
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from edge_agent.commissioning.check.line import Line, fail, ok, warn
from edge_agent.messages.requests import Overview
from edge_agent.messages.values import timestamp
from edge_agent.service.clock import Clock
from edge_agent.service.config import Config
from edge_agent.service.control import serve_commands
from edge_agent.store.space import LOW_DISK_BYTES

_SLOW_FLUSH_S = 0.25  # beyond this, a power cut can lose more than a second
_VOLATILE = ("tmpfs", "ramfs")
_REMOTE = ("nfs", "nfs4", "cifs", "smb3", "fuse.sshfs")
_TIME_ERROR = 5  # adjtimex's answer while nothing keeps the clock in step
_TIMEX_BYTES = 512  # more than its struct on any system; all zeros asks for no change
_MOVE = "Set state_dir to a folder on a local disk that the agent's user may write to."


def disk_line(config: Config, agent: Overview | None) -> Line:
    if agent and agent.health.outbox.problem:
        return fail("disk", agent.health.outbox.problem, "Free some space, and check the disk for errors.")
    try:
        folder = _nearest_existing(config.state_dir)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(os.urandom(4096))
            began = time.monotonic()
            os.fsync(file.fileno())
            flush_s = time.monotonic() - began
    except OSError as error:
        return fail("disk", f"{config.state_dir} cannot be written: {error.strerror}.", _MOVE)
    free_bytes, kind = shutil.disk_usage(folder).free, _file_system(folder)
    finding = f"{config.state_dir} has {free_bytes // 10**6} MB free, and flushes in {1000 * flush_s:.0f} ms."
    used_bytes = agent.health.outbox.used_bytes if agent else 0
    if free_bytes < 2 * LOW_DISK_BYTES:
        return fail("disk", finding, "Free some space.")
    if kind in _REMOTE:
        return fail("disk", f"{config.state_dir} is on {kind}, where the database is not safe.", _MOVE)
    if kind in _VOLATILE:
        return warn("disk", f"{config.state_dir} is in memory ({kind}), so a reboot loses all wear.", _MOVE)
    if free_bytes + used_bytes < config.outbox.max_mb * 10**6:
        fix = f"Lower outbox.max_mb from {config.outbox.max_mb}, or the outbox can fill the disk."
        return warn("disk", finding, fix)
    if flush_s > _SLOW_FLUSH_S:
        return warn("disk", finding, "Use a faster disk, or a power cut can lose more than a second.")
    return ok("disk", finding)


def clock_line() -> Line:
    now, fix = timestamp(time.time()), "Give the box a time server, and run `timedatectl set-ntp true`."
    if Clock().condition == "unset":
        return fail("clock", f"It is not set: it shows {now}.", fix)
    if sys.platform != "linux" or ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES)) in (
        -1,
        _TIME_ERROR,
    ):
        return warn("clock", f"It shows {now}, and no time server is known to keep it right.", fix)
    return ok("clock", f"It shows {now}, and is synchronised.")


def ports_line(config: Config, agent: Overview | None) -> Line:
    if not agent:
        try:
            with (
                tempfile.TemporaryDirectory(dir=_nearest_existing(config.state_dir)) as scratch,
                serve_commands(Path(scratch), lambda _payload, _answer: None),
            ):
                pass
        except OSError as error:
            return fail("ports", f"The control socket cannot be made: {error.strerror}.", _MOVE)
    port = str(config.source.model_dump().get("port"))
    if port.startswith(("/dev/ttyACM", "/dev/ttyUSB")):
        finding = f"{port} may get another number when the device is plugged in again."
        return warn("ports", finding, "Set source.port to its name under /dev/serial/by-id/.")
    socket = "answers" if agent else "can be made"
    return ok("ports", f"The control socket {socket}.")


def _nearest_existing(folder: Path) -> Path:
    return next(each for each in (folder, *folder.parents) if each.exists())


def _file_system(folder: Path) -> str | None:
    device, mounts = folder.stat().st_dev, Path("/proc/self/mountinfo")
    for line in mounts.read_text(errors="replace").splitlines() if mounts.exists() else ():
        if line.split()[2] == f"{os.major(device)}:{os.minor(device)}":
            return line.partition(" - ")[2].split()[0]
    return None
