"""What the solve command can be asked about a deal, and how it answers."""
