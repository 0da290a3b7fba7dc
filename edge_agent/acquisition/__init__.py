"""What the live devices share, and all that a driver imports. docs/sources.md explains it."""

from edge_agent.acquisition.driver import WAIT_S, DeviceFault, Loss, Stream
from edge_agent.acquisition.settings import Cam, Channel, LiveSettings
from edge_agent.acquisition.source import LiveSource

__all__ = ["WAIT_S", "Cam", "Channel", "DeviceFault", "LiveSettings", "LiveSource", "Loss", "Stream"]
