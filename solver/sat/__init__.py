"""The SAT engine: a position as a formula on the order of events, and a solver for it."""
