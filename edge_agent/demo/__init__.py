"""A simulated tool life through the real agent, a broker and a subscriber."""
