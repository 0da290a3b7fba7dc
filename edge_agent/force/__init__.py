"""Samples to strokes: detection, cleaning, alignment and phases."""
