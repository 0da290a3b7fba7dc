"""Kistler LabAmp 5165A, over REST and its stream socket.

Written from the maker's API reference and tested against a fake. It has met no hardware.
"""

from edge_agent.sources.labamp.source import LabAmpSource

__all__ = ["LabAmpSource"]
