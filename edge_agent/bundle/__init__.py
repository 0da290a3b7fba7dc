"""The model bundle: a folder with a manifest, TFLite models and arrays."""

from edge_agent.bundle.load import load_bundle

__all__ = ["load_bundle"]
