"""The families of clauses. Each clause ends in its family's number, for certificates and tests."""

FAMILIES = (
    "a suit goes up in order",
    "a card leaves its pile before the next of its suit goes up",
    "the reserve leaves from the top",
    "the goal",
    "a stock card takes a space only once it may",
    "there are no more heads than columns",
    "a card that joins finds a parent",
    "a card that goes up is uncovered",
    "cards come back from the top of a foundation",
    "a card that is back has a parent",
    "a card that lies has a parent",
    "a named parent is there first",
    "a named parent stays",
    "cards take turns on a named parent",
    "counts of the cards in the columns",
    "a card that enters finds a parent or a space",
    "a card that goes up is uncovered, or a space takes its cover",
    "passes come in order, each with its count of cards",
    "which cards have been drawn",
    "a card is taken from the top of the waste",
    "how many cards remain before a card",
    "draws or the last card taken show a card",
)  # fmt: skip
(
    SUIT_ORDER, LEAVES_FIRST, RESERVE_ORDER, GOAL,
    SPACE_RULE, HEAD_COUNT, JOIN_FITS, RAISE_FITS, BACK_FROM_TOP, BACK_FITS,
    HAS_PARENT, PARENT_FIRST, PARENT_STAYS, TURNS,
    COUNTS, ENTRY_ROOM, RAISE_ROOM,
    PASS_COUNT, DRAWN, ON_TOP,
    REMAINDER, SHOWN,
) = range(len(FAMILIES))  # fmt: skip
