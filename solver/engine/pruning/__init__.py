"""Shortcuts that keep the best score, a file for each idea. docs/pruning.md argues for them."""
