"""A game in progress, taking one order at a time. Nothing here knows of a terminal."""
