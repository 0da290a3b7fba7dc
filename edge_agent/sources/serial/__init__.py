"""Any amplifier or microcontroller that streams lines of text or fixed binary frames over a serial port.

Tested against a fake on a pseudo-terminal. It has met no hardware.
"""

from edge_agent.sources.serial.source import SerialSource

__all__ = ["SerialSource"]
