"""Studies: many seeds under many settings, stored, resumed and reported with intervals."""
