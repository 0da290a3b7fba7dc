"""Opens a serial port, for the drivers that use one."""

import errno
import termios
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import serial

from edge_agent.acquisition.driver import WAIT_S, DeviceFault

_REFUSALS = {
    errno.ENOENT: ("unplugged", "does not exist. Plug the device in, or correct source.port."),
    errno.EACCES: ("no_access", "may not be opened. Add the agent's user to the group dialout."),
    errno.EAGAIN: ("busy", "is in use by another program, such as a running agent."),
    errno.EBUSY: ("busy", "is in use by another program."),
}


@contextmanager
def open_port(
    path: Path, baud: int = 115_200, parity: str = "N", stop_bits: int = 1
) -> Iterator[serial.Serial]:
    try:
        port = serial.Serial(
            str(path),
            baud,
            parity=parity,
            stopbits=stop_bits,
            timeout=WAIT_S,
            write_timeout=WAIT_S,
            exclusive=True,
        )
    except serial.SerialException as error:
        cause, reason = _REFUSALS.get(error.errno or 0, ("unplugged", f"is no working serial port: {error}."))
        raise DeviceFault(cause, f"{path} {reason}") from error
    except (ValueError, termios.error) as error:
        raise DeviceFault("wrong_setup", f"{path} refuses the port's settings: {error}.") from error
    with port:
        yield port
