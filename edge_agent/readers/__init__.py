"""Recorded force signals, whatever their file format, as a signal and an iterator of events."""

from edge_agent.readers.contents import Layout
from edge_agent.readers.formats import run_name
from edge_agent.readers.opening import is_recording, open_recording
from edge_agent.readers.recording import Recording

__all__ = ["Layout", "Recording", "is_recording", "open_recording", "run_name"]
