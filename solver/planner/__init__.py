"""The expert's kernels. A state here holds only what a player knows, so none of them can peek."""
