"""The model bundle: a folder with a manifest, TFLite models and arrays."""

from edge_agent.bundle.load import Bundle, load_bundle, load_force, load_vision

__all__ = ["Bundle", "load_bundle", "load_force", "load_vision"]
