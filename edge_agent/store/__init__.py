"""State and outgoing messages, committed together in one SQLite file."""
