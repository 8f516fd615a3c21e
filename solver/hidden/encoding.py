"""Between the game as people name it and the records of the planner's kernels."""

from collections.abc import Iterable

import numpy as np

from solver.game.cards import DECK, Card
from solver.game.moves import Move
from solver.game.position import PartialPosition
from solver.game.rules import Rules
from solver.hidden.state import HIDDEN, NO_CARD, RULES, STATE, UNLIMITED, Records
from solver.hidden.steps import TURN, UP

# The value of each card up in a loss, where a win is 1.
CARD_VALUES = {"win": 0.0005, "score": 1 / 52}
# Log-odds of a score differ less than those of a win, so margins and windows shrink alike.
SCALES = {"win": 1.0, "score": 0.25}
# Most moves can wait one more draw at almost no cost, so noise in the values would put them off.
PULL = 0.03
ENOUGH, MARGIN = 100, 1.0


def encode_rules(rules: Rules, goal: str = "win") -> Records:
    """A stock that can be had at will is planned as draw 1 in kept order."""
    record = np.zeros(1, RULES)
    record["draw"] = 1 if rules.stock_at_will else rules.draw
    record["shuffled"] = rules.redeal_order == "shuffled" and not rules.stock_at_will
    record["open_stock"] = rules.open_stock and not rules.stock_at_will
    for option in ("build", "runs", "spaces"):
        record[option] = rules.code(option)
    record["last_on_base"] = rules.last_on_base
    record["from_foundations"] = rules.from_foundations
    record["columns"] = rules.columns
    record["card_value"], record["pull"] = CARD_VALUES[goal], PULL * SCALES[goal]
    record["enough"], record["margin"] = ENOUGH, MARGIN * SCALES[goal]
    return record


def encode_state(seen: PartialPosition, rules: Rules) -> Records:
    """The reserve's top card must be known.

    Positions that free draws turn into each other get one state, and so one plan.
    """

    def numbers(cards: Iterable[Card | None]) -> list[int]:
        return [HIDDEN if card is None else (card - 4 * seen.base) % 52 for card in cards]

    reserve, unseen = numbers(seen.reserve), numbers(seen.unseen)
    hand, loose = numbers(seen.waste + seen.stock[::-1]), numbers(seen.stock_any_order)
    turned = len(seen.waste)
    if rules.stock_at_will:
        hand = sorted([card for card in hand if card != HIDDEN] + loose)
        turned, loose = len(hand), []
        hand += [HIDDEN] * (len(seen.waste) + len(seen.stock) - turned)
    elif rules.redeals == "unlimited" and turned % rules.draw == 0 and HIDDEN not in hand:
        turned = len(hand)
    if len(unseen) == 1 and HIDDEN in reserve:
        reserve[reserve.index(HIDDEN)] = unseen.pop()
    state = np.zeros(1, STATE)
    fields = state[0]
    fields["up"] = _as_set(
        height * 4 + suit for suit in range(4) for height in range(seen.foundations[suit])
    )
    fields["in_hand"], fields["loose"], fields["unseen"] = map(_as_set, (hand, loose, unseen))
    fields["hand"][: len(hand)] = hand
    fields["hand_size"], fields["turned"] = len(hand), turned
    fields["hidden_in_hand"] = hand.count(HIDDEN)
    fields["redeals"] = (
        UNLIMITED if rules.redeals == "unlimited" else rules.redeals - seen.redeals_used
    )
    fields["reserve"][: len(reserve)] = reserve
    fields["reserve_size"] = len(reserve)
    fields["must_raise"] = fields["tops"] = fields["heads"] = NO_CARD
    for number, column in enumerate(map(numbers, seen.columns)):
        if column:
            fields["heads"][number], fields["tops"][number] = column[0], column[-1]
            fields["parents"][column] = [NO_CARD, *column[:-1]]
    return state


def card_move(step: int, base: int) -> Move:
    """The move that a step other than TURN ends with."""
    card, target = DECK[((step >> 4) + 4 * base) % 52], step & 15
    return Move("foundation", card) if target == UP else Move("column", card, target + 1)


def encode_move(move: Move, base: int) -> int:
    if move.card is None:
        return TURN
    return (move.card - 4 * base) % 52 * 16 + (UP if move.column is None else move.column - 1)


def _as_set(cards: Iterable[int]) -> int:
    return sum(1 << card for card in cards if card >= 0)
