"""A simulated blanking press, for demos and tests. Nothing in it was fitted to a real one."""

from edge_agent.simulator.life import Life
from edge_agent.simulator.settings import Disturbances, InjectedFault, PressSettings
from edge_agent.simulator.truth import FAULTS, Truth
from edge_agent.simulator.wear import LIMIT_RADIUS_UM, NEW_RADIUS_UM

__all__ = [
    "FAULTS",
    "LIMIT_RADIUS_UM",
    "NEW_RADIUS_UM",
    "Disturbances",
    "InjectedFault",
    "Life",
    "PressSettings",
    "Truth",
]
