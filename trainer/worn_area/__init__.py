"""The worn share of a punch edge, from SEM pictures."""
