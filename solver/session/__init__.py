"""A game in progress, taking one command at a time. Nothing here knows of a terminal."""
