"""From a position to clauses, a file for each part of the table."""
