"""Positions from a player's games, with the solver's verdict on each legal move."""
