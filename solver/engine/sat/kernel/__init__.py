"""A SAT solver with the order of events built in. It knows nothing of cards."""
