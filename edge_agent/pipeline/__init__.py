"""`step` turns one event into results. It has no I/O, clock or thread, so what is scored is what runs."""

from edge_agent.pipeline.setup import Setup
from edge_agent.pipeline.state import ToolState, dump_state, load_state, new_tool
from edge_agent.pipeline.step import standing, step

__all__ = ["Setup", "ToolState", "dump_state", "load_state", "new_tool", "standing", "step"]
