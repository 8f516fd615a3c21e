"""From an order of events to a person's moves."""

from collections.abc import Callable
from typing import NamedTuple

from solver.engine.lines.mover import Mover, NoPlaceError
from solver.engine.sat.encoding.events import BY_PASS, HOPPING, NAMED, Events, number_of
from solver.engine.sat.encoding.formula import NEVER, START
from solver.errors import IllegalMoveError
from solver.game.cards import DECK, Card
from solver.game.position import Position
from solver.game.rules import Rules


class Model(NamedTuple):
    """The events, earliest first, and what it says of cards where parents are named."""

    order: list[int]
    lies_on: Callable[[int, int], bool]
    hops: Callable[[int], bool]


def decode(position: Position, rules: Rules, events: Events, model: Model) -> tuple[Mover, bool]:
    """The game as played, and False if it stops short: real columns may not follow a relaxation."""
    order = model.order
    time = {START: -1, NEVER: len(order)} | {event: place for place, event in enumerate(order)}
    follower = _Follower(position, rules, model, events.column_model)
    redeals = []
    # In kept order the first pass that shows a card is as good as any later one.
    if events.stock_model == BY_PASS and rules.redeal_order == "shuffled":
        redeals = [time[event] for event in events.redeal[1 : events.passes]]
    steps = []
    for card in DECK:
        number = number_of(card, position)
        times = time[events.enter[number]], time[events.join[number]], time[events.up[number]]
        steps += [(now, card, times) for now in times if 0 <= now <= time[events.end]]
        if events.column_model == HOPPING and model.hops(number):
            steps.append((time[events.hop[number]], card, times))
            follower.yet_to_hop.add(card)

    try:
        follower.fill_from_reserve()
        for now, card, (enters, joins, goes_up) in sorted(steps):
            follower.is_early = now <= time[events.joins_end]
            follower.redeals_due = position.redeals_used + sum(redeal < now for redeal in redeals)
            if now == max(enters, goes_up):
                follower.raise_card(card)
            elif now == enters:
                follower.enter(card, as_head=now < joins)
            elif now not in (joins, goes_up):
                follower.hop(card)
            elif enters < now < goes_up and follower.is_early:
                follower.join(card)
            follower.fill_from_reserve()
    except (IllegalMoveError, NoPlaceError):
        return follower, False
    return follower, True


class _Follower(Mover):
    def __init__(self, position: Position, rules: Rules, model: Model, column_model: int) -> None:
        super().__init__(position, rules)
        self.model, self.column_model = model, column_model
        self.yet_to_hop: set[Card] = set()
        self.is_early = True  # the model has joins final still
        # An app fills a space at once. Such a card waits there until the order has it enter.
        self.waiting: set[Card] = set()

    def joins_are_final(self) -> bool:
        return self.is_early

    def fill_from_reserve(self) -> None:
        while self.game.reserve and self.rules.spaces != "free" and not all(self.columns):
            self.waiting.add(self.game.reserve[-1])
            self.fill_space(self.game.reserve[-1])

    def enter(self, card: Card, as_head: bool) -> None:
        if card in self.waiting and as_head:
            self.waiting.remove(card)
        elif self.is_early and as_head:
            self.fill_space(card)
        else:
            self.join(card)

    def join(self, card: Card) -> None:
        super().join(card)
        self.waiting.discard(card)

    def hop(self, card: Card) -> None:
        self.yet_to_hop.remove(card)
        column = next(column for column in self.columns if card in column)
        if not self.is_named(card, column[column.index(card) - 1]):
            self.join(card)

    def parent_for(self, card: Card) -> int | None:
        tops = {
            index: column[-1]
            for index, column in enumerate(self.columns)
            if column and card not in column and column[-1] not in self.waiting
        }
        targets = [index for index, top in tops.items() if self.fits(card, top)]
        if self.column_model == HOPPING:
            # Before its last hop a card lies on another parent than the named one.
            rests = card not in self.yet_to_hop
            targets.sort(key=lambda index: self.is_named(card, tops[index]) != rests)
        return targets[0] if targets else None

    def fits(self, card: Card, parent: Card) -> bool:
        if self.column_model == NAMED:
            return self.is_named(card, parent)
        return super().fits(card, parent)

    def is_named(self, card: Card, parent: Card) -> bool:
        return self.model.lies_on(number_of(card, self.position), number_of(parent, self.position))
