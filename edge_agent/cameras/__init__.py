"""Part cameras, and which stroke each of their frames belongs to."""
