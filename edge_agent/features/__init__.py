"""TSFEL 0.2.0's statistical, temporal and spectral features, in numpy alone."""

from edge_agent.features.catalogue import ILL_CONDITIONED, TEMPLATES, feature_keys, tsfel_name
from edge_agent.features.evaluate import compute, extract
from edge_agent.features.limits import MAX_SAMPLES, MIN_SAMPLES

__all__ = [
    "ILL_CONDITIONED",
    "MAX_SAMPLES",
    "MIN_SAMPLES",
    "TEMPLATES",
    "compute",
    "extract",
    "feature_keys",
    "tsfel_name",
]
