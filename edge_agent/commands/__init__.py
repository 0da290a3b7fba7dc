"""The commands of `edge-agent`. Heavy imports stay inside each command, so that `--help` is quick."""
