"""Two figures of the normal distribution, in standard deviations."""

REACH_90 = 1.645  # to either side, for a 90 % interval
MAD_TO_SPREAD = 1.4826  # from the median absolute deviation
