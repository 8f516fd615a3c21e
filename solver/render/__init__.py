"""Games and answers for people: as words, as text for a terminal, and as a page."""
