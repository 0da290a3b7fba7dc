"""The offline toolchain: fits models and exports the bundles that the agent runs."""
