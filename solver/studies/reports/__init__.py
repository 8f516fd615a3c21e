"""From stored rows to estimates, tables and figures."""
