"""A switch for each pruning rule. Switching one off changes the cost, never the verdict."""

from enum import IntFlag


class Rule(IntFlag):
    SAFE_MOVES = 1
    EARLIER_MOMENT = 2
    LAZY_HAND = 4
    FLUID = 8


ALL_RULES = ~Rule(0)
SAFE_MOVES = int(Rule.SAFE_MOVES)
EARLIER_MOMENT = int(Rule.EARLIER_MOMENT)
LAZY_HAND = int(Rule.LAZY_HAND)
FLUID = int(Rule.FLUID)
