"""Kernels for the true chance of an ending. `solver.player.endings` drives them."""
