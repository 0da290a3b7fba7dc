"""This installation's version."""

from importlib.metadata import version

VERSION = version("presswear")
MADE_BY = f"presswear {VERSION}"  # for what is written to disk
