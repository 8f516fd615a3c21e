"""The game itself: cards, rules, deals and the referee. Nothing here uses numba."""
