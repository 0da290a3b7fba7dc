"""`trainer inspect`: what was understood of a recording, in words and as a plot."""
