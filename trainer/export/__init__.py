"""A training run to a bundle."""
