"""Players that see no hidden card. Only the expert imports numba, and only when it is used."""
