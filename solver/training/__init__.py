"""Learning a network for the expert, by self-play."""
