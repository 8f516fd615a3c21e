"""The kernels of play with hidden cards: one board, a network, plan search and expectimax."""
