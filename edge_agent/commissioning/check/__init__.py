"""`edge-agent check`: one line for each thing that must work. It changes nothing."""
