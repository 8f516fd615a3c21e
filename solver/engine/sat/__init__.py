"""The SAT engine orders events and learns clauses. It shares no board code with the search."""
