"""Move generation, the transposition table, and the depth-first and best-first searches."""
