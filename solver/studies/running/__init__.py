"""Solving a study's seeds, on this machine or a cluster."""
