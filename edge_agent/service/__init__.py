"""The running agent: config, threads and wiring around the pure core."""
