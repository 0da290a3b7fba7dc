"""The training set that the agent collects."""
