"""Cuts a continuous signal into strokes. docs/detection.md explains the method."""

from edge_agent.force.detect.detector import Detector
from edge_agent.force.detect.stream import detect

__all__ = ["Detector", "detect"]
