"""The search's packed position, and the rules of play on it."""
