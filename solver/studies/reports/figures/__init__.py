"""A report's figures. They use no pyplot, so they touch no global state and need no display."""
