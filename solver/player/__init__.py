"""Play without seeing hidden cards. Only the expert imports numba, and only when it is used."""
