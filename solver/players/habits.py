"""A player that follows the five habits of docs/habits.md, and otherwise plays every card it can.

It uses only public names, so that it can be the start of your own player: copy this file, change
it, and give `--player FILE.py:HabitsPlayer`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum, auto

from solver import Card, Move, PartialPosition, Rules

# One move, or the split of a column and then the card that it uncovers going up.
Plan = list[Move]
SPARE_PLAYS = 2


class Step(IntEnum):
    """The kinds of plan, in the order in which they are carried out."""

    FILL = auto()
    UP = auto()
    RESERVE = auto()
    JOIN = auto()
    BUILD = auto()
    SPLIT = auto()
    EARLY_UP = auto()
    KEPT = auto()
    IDLE_BUILD = auto()
    SPACE = auto()
    SPLIT_INTO_SPACE = auto()


class HabitsPlayer:
    """It remembers only its plan, for which it may have to turn the stock."""

    def __init__(self) -> None:
        self.plan: Plan = []

    def __call__(self, seen: PartialPosition, moves: Sequence[Move], rules: Rules) -> Move | None:
        turn = next((move for move in moves if move.card is None), None)
        if not self.plan and not rules.are_passes_free(seen.redeals_used):
            # The stock goes by only so often, so its cards are played as they come.
            waiting = (Step.KEPT, Step.SPLIT_INTO_SPACE) if turn else ()
            self.plan = first_plan(seen, moves, rules, set(Step).difference(waiting))
        elif not self.plan and seen.stock.count(None) == len(seen.stock_any_order):
            # Passes are free and the whole stock has been seen, so its cards can wait.
            cards = hand(seen)
            on_table = [move for move in moves if move.card not in cards]
            self.plan = first_plan(seen, on_table, rules, {s for s in Step if s < Step.KEPT})
            self.plan = self.plan or patient_plan(seen, on_table, rules)
            if not self.plan:
                return None
        return self.plan.pop(0) if self.plan and self.plan[0] in moves else turn


def first_plan(seen: PartialPosition, moves: Sequence[Move], rules: Rules, of: set[Step]) -> Plan:
    found = {step_of(plan, seen, rules): plan for plan in reversed([*plans(seen, moves)])}
    return next((found[step] for step in sorted(found) if step in of), [])


def patient_plan(seen: PartialPosition, on_table: Sequence[Move], rules: Rules) -> Plan:
    """The best plan of all, with any stock card that drawing can bring to the top."""

    def order(plan: Plan) -> tuple[int, Step, int]:
        step = step_of(plan, seen, rules)
        length = bridge_length(plan[0], seen, rules) if step == Step.BUILD else 0
        return risk(plan, seen, rules), Step.IDLE_BUILD if length is None else step, length or 0

    to_come = [move for card in in_reach(seen, rules) for move in places(card, seen, rules)]
    return min(plans(seen, [*on_table, *to_come]), key=order, default=[])


def plans(seen: PartialPosition, moves: Sequence[Move]) -> Iterator[Plan]:
    """Only what cannot be undone, so that the game comes to an end."""
    for move in moves:
        if move.card is None or distance(move.card, seen) < 0:
            continue
        column = column_of(move.card, seen)
        if move.column is None or not column:
            yield [move]
        elif move.card != column[0]:
            under = column[column.index(move.card) - 1]
            if distance(under, seen) == 0:
                yield [move, Move("foundation", under)]
        elif seen.columns[move.column - 1]:
            yield [move]


def step_of(plan: Plan, seen: PartialPosition, rules: Rules) -> Step:
    move, card = plan[0], plan[-1].card
    assert card is not None
    if move.column and not seen.columns[move.column - 1]:
        return Step.FILL if card in seen.reserve else space_step(plan)
    if plan[-1].kind == "foundation":
        if is_kept(card, seen, rules) and not frees_a_card(plan, seen, rules):
            return Step.KEPT if column_of(card, seen) else Step.EARLY_UP
        return Step.SPLIT if move.column else Step.UP
    if card in seen.reserve:
        return Step.RESERVE
    return Step.JOIN if column_of(card, seen) else Step.BUILD


def is_kept(card: Card, seen: PartialPosition, rules: Rules) -> bool:
    """Habits 1 and 2: a lower card could lie on it, and is not ready to go up."""
    return bool(needing(card, seen, rules)) and card.rank != seen.base


def bridge_length(move: Move, seen: PartialPosition, rules: Rules) -> int | None:
    """Habit 3: how many more stock cards would lead to the reserve's card or a column's head."""
    heads = [column[0] for at, column in enumerate(seen.columns, 1) if column and at != move.column]
    ends, cards = known(*seen.reserve[-1:], *heads), hand(seen)
    top = move.card
    for length in range(12):
        if top is None:
            break
        if any(fits(end, top, seen, rules) for end in ends):
            return length
        top = next((card for card in cards if fits(card, top, seen, rules)), None)
    return None


def space_step(plan: Plan) -> Step:
    """Habit 4: a space is filled last, and by a stock card rather than by part of a column."""
    return Step.SPACE if len(plan) == 1 else Step.SPLIT_INTO_SPACE


def risk(plan: Plan, seen: PartialPosition, rules: Rules) -> int:
    """Habit 5: with a draw of three, by how many the plan falls short of leaving two more plays."""
    if rules.stock_at_will:
        return 0
    after = played(plan, seen)
    plays = sum(bool(places(card, after, rules)) for card in in_reach(after, rules))
    return 0 if plays >= SPARE_PLAYS else SPARE_PLAYS - plays - frees_a_card(plan, seen, rules)


def frees_a_card(plan: Plan, seen: PartialPosition, rules: Rules) -> bool:
    """True if the plan lets a card in view move, where it could not before."""
    loose = known(*seen.reserve[-1:])
    if not rules.are_passes_free(seen.redeals_used):
        loose += known(*seen.waste[-1:], *seen.stock[-1:] * rules.open_stock)
    loose = [card for card in loose if card != plan[0].card]

    def movable(view: PartialPosition) -> set[Card]:
        columns = [column for column in view.columns if column]
        up = {column[-1] for column in columns if distance(column[-1], view) == 0}
        heads = {c[0] for c in columns if any(fits(c[0], d[-1], view, rules) for d in columns)}
        return up | heads | {card for card in loose if places(card, view, rules)}

    return bool(movable(played(plan, seen)) - movable(seen) - {plan[0].card})


def played(plan: Plan, seen: PartialPosition) -> PartialPosition:
    """The table after the plan. The stock is turned as far as a card that is taken from it."""
    columns, foundations = list(seen.columns), list(seen.foundations)
    order, turned = seen.waste + seen.stock[::-1], len(seen.waste)
    for _, card, target, _ in plan:
        assert card is not None
        run: tuple[Card, ...] = (card,)
        for at, column in enumerate(columns):
            if card in column:
                columns[at], run = column[: column.index(card)], column[column.index(card) :]
        if card in order:
            turned = order.index(card)
            order = order[:turned] + order[turned + 1 :]
        if target:
            columns[target - 1] += run
        else:
            foundations[card.suit] += 1
    table = replace(seen, columns=tuple(columns), foundations=tuple(foundations))
    return replace(table, waste=order[:turned], stock=order[turned:][::-1])


def in_reach(seen: PartialPosition, rules: Rules) -> list[Card]:
    """The cards that free passes can bring to the top, if nothing is played meanwhile."""
    if rules.stock_at_will:
        return hand(seen)
    order, draw = seen.waste + seen.stock[::-1], rules.draw_after(seen.redeals_used)
    stops = [*range(len(seen.waste), len(order), draw), len(order), *range(draw, len(order), draw)]
    return known(*(order[stop - 1] for stop in dict.fromkeys(stops) if stop))


def places(card: Card, seen: PartialPosition, rules: Rules) -> list[Move]:
    """The moves that a card of the stock or the reserve would have."""
    may_fill = card in seen.reserve or not seen.reserve or rules.spaces == "free"
    moves = [Move("foundation", card)] if distance(card, seen) == 0 else []
    for number, column in enumerate(seen.columns, 1):
        if fits(card, column[-1], seen, rules) if column else may_fill:
            moves.append(Move("column", card, number))
    return moves


def needing(parent: Card, seen: PartialPosition, rules: Rules) -> list[Card]:
    """The homeless cards that could lie on this one, and are not ready to go up."""
    return [card for card in homeless(parent, seen, rules) if distance(card, seen) > 0]


def homeless(parent: Card, seen: PartialPosition, rules: Rules) -> list[Card]:
    """The cards that could lie on this one, and are neither up nor lying on another."""
    rank = (parent.rank - 1) % 13
    cards = [Card(4 * rank + suit) for suit in range(4)]
    cards = [card for card in cards if card not in column_of(card, seen)[1:]]
    return [card for card in cards if fits(card, parent, seen, rules) and distance(card, seen) >= 0]


def fits(card: Card, parent: Card, seen: PartialPosition, rules: Rules) -> bool:
    if (card.rank + 1) % 13 != parent.rank or (parent.rank == seen.base and not rules.last_on_base):
        return False
    if rules.build == "alternate":
        return card.suit % 2 != parent.suit % 2
    return rules.build == "any" or card.suit == parent.suit


def distance(card: Card, seen: PartialPosition) -> int:
    """How many cards must still go up before this one. It is below 0 for one that is up."""
    return (card.rank - seen.base) % 13 - seen.foundations[card.suit]


def column_of(card: Card, seen: PartialPosition) -> tuple[Card, ...]:
    return next((column for column in seen.columns if card in column), ())


def hand(seen: PartialPosition) -> list[Card]:
    """The cards known to be in the stock or the waste."""
    return known(*seen.waste, *seen.stock, *seen.stock_any_order)


def known(*cards: Card | None) -> list[Card]:
    return [card for card in cards if card is not None]
