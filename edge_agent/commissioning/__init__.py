"""Setting a box up and looking after it: init, check, bundles, backup and restore."""
