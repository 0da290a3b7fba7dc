"""Scores as one HTML page, as JSON and as a table in the terminal."""
