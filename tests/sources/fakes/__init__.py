"""Fake devices, each in a process of its own. They follow the makers' documents, not real hardware."""
