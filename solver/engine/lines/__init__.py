"""From an engine's line to the moves that a person makes."""
