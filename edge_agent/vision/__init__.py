"""A frame to a model input, and the model's output to a sighting."""
