"""How the encoding and the CDCL solver number their literals: by their place in an array of bits.

Words come in pairs, 64 literals and then their negations.

    pair 0                bit 0 is the constant TRUE
    pair 1 + x            bit y: of the first few events, y is the one just before x
    pair 65 + 4 * x + w   bit y: x is earlier than event 64 * w + y
    then                  all other variables

So the events after x are four words, and those before it are their negations. Each order is
there twice, and the row of the higher event is the one that clauses name.
A formula is one array, with each clause's literals and then a negative number.
"""

from solver.jit import accessor

TRUE, FALSE = 0, 64
MAX_EVENTS = 256
EVENT_WORDS = MAX_EVENTS // 64
FIRST_ORDER_WORD = 2 * 65
# Not a power of two, or a variable's entries would compete for one line of the CPU's cache.
MAX_VARIABLES = 64 * 3203


@accessor
def negated(literal: int) -> int:
    return literal ^ 64


@accessor
def variable_of(literal: int) -> int:
    return literal >> 7 << 6 | literal & 63


@accessor
def literal_of(variable: int) -> int:
    return variable >> 6 << 7 | variable & 63


@accessor
def later_word(event: int, part: int) -> int:
    """The word that holds this part of the set of later events. The next holds earlier ones."""
    return FIRST_ORDER_WORD + 2 * (EVENT_WORDS * event + part)


@accessor
def order_literal(first: int, second: int) -> int:
    """True if the first event is earlier than the second."""
    low, high = min(first, second), max(first, second)
    return (later_word(high, low >> 6) + (first < second)) << 6 | low & 63


@accessor
def ordered_events(literal: int) -> tuple[int, int]:
    """The earlier and the later event of an order literal."""
    place = variable_of(literal) - 32 * FIRST_ORDER_WORD
    row, column = place // MAX_EVENTS, place % MAX_EVENTS
    return (column, row) if literal & 64 else (row, column)


@accessor
def adjacency_word(event: int) -> int:
    return 2 + 2 * event


@accessor
def adjacency_literal(first: int, second: int) -> int:
    """True only if the first event is earlier than the second, with no chained event between."""
    return adjacency_word(second) << 6 | first


@accessor
def first_plain_variable(events: int) -> int:
    return 32 * later_word(events, 0)
