"""Watches each stroke against a taught envelope, with or without a bundle."""
