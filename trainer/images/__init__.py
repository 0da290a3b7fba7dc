"""Photos of parts to a vision model, after Molitor et al."""
