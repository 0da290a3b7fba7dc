"""Models from force signals to wear."""
