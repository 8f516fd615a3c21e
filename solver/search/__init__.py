"""The search engine: depth first on a bit-packed state, with a transposition table."""
