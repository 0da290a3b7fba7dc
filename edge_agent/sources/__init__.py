"""Where samples come from. A source registers under the entry point `presswear.sources`."""
