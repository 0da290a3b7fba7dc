"""The range of presses that detection is made for. Times are by sample count, never by the clock."""

SHORTEST_CYCLE_S = 0.033  # 1,500 strokes a minute with room to spare; mains hum is faster
LONGEST_CYCLE_S = 7.0  # 10 strokes a minute, likewise
MEMORY_S = 32.0  # the longest that a decision waits for more signal
HIGHEST_RATE_HZ = 1e6
