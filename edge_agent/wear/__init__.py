"""Evidence to wear: indicators, the tracker and remaining life."""
