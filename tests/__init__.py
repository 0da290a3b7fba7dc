"""A regular package, or the `tests` package that TSFEL installs would hide this folder."""
