"""The page at the press, and the addresses for monitoring."""
