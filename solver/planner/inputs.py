"""The shape of a network. Reading one needs no more, and so no compiler."""

import math

PLACES, BRIDGES, CLIMBS, STAGES = 12, 10, 13, 8
PAIRS = PLACES * (PLACES + 1) // 2
PARENT_PAIRS = 28

# Each group of facts is a table with these dimensions.
GROUPS = {
    "card": (2, PLACES, BRIDGES, CLIMBS),  # last pass, place, bridge, climb
    "card stages": (PLACES, STAGES, STAGES, 3),  # place, wanted, due, columns that serve it
    "card in suit": (PLACES, PLACES, 8),  # place, that of the card before it, distance
    "reserve top": (4, 5, BRIDGES, CLIMBS),  # passes, stock size, bridge, climb
    "hand card": (2, 4, 8, 3, 3, 2),  # last pass, place, depth, ease, its cover's, held down
    "hand stages": (STAGES, STAGES, 3, 3, 4),  # shown, wanted, place in a draw, harm, zone
    "twins": (2, PAIRS, 13),  # last pass, places, height
    "twins and parents": (PAIRS, PARENT_PAIRS),
    "column": (14, 14),  # the heights of head and top; 13 for none
    "column stages": (5, 4, STAGES, STAGES),  # unseen cards served, by it alone, head, top
    "unseen wanted": (2, 14, 14),  # now or soon, unseen cards, how many have somewhere to go
    "hand wanted": (6, 9),  # cards that can be played now, the place of the first
    "colour": (14, 14),  # the heights of its two foundations
    "time left": (5, 9, 14),  # redeals, stock size, reserve size
    "reserve size": (4, 27, 2),  # passes, size, its top is about to be seen
    "stock size": (4, 52),
    "hand size": (4, 52),
    "score": (53,),
    "tableau rules": (3, 3, 3),
    "stock rules": (3, 2, 2, 2),
}
FACTS = sum(map(math.prod, GROUPS.values()))
PHASES = (4, 5)  # passes, reserve size
WIDTH = 32

# A row for each fact, then one for each phase's output, then one that holds the phases' biases.
BIASES = FACTS + math.prod(PHASES)
SHAPE = (BIASES + 1, WIDTH)
# The weights are integers. These stand for 1 in a fact's row, and in the others.
FACT_UNIT, OUTPUT_UNIT = 512, 4096
