"""From an order of events to a person's moves, each of which the referee checks as it is made."""

from collections.abc import Callable
from typing import NamedTuple

from solver.engine.lines.tidy import tidy
from solver.engine.sat.encoding.events import BY_PASS, HOPPING, NAMED, Events, number_of
from solver.engine.sat.encoding.formula import NEVER, START
from solver.errors import IllegalMoveError
from solver.game.cards import DECK, Card
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.position import Position
from solver.game.referee import Game, objection_to_building
from solver.game.rules import Rules

_MOST_DRAWS = 100_000


class Model(NamedTuple):
    """The events, earliest first, and what it says of cards where parents are named."""

    order: list[int]
    lies_on: Callable[[int, int], bool]
    hops: Callable[[int], bool]


def decode(
    position: Position, rules: Rules, events: Events, model: Model
) -> tuple[list[Move], bool]:
    """The moves, and False if they stop short: real columns may not follow a relaxation."""
    order = model.order
    time = {START: -1, NEVER: len(order)} | {event: place for place, event in enumerate(order)}
    player = _Player(position, rules, model, events.column_model)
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
            player.yet_to_hop.add(card)

    try:
        player.fill_spaces()
        for now, card, (enters, joins, goes_up) in sorted(steps):
            player.joins_are_final = now <= time[events.joins_end]
            player.redeals_due = position.redeals_used + sum(redeal < now for redeal in redeals)
            if now == max(enters, goes_up):
                player.raise_card(card)
            elif now == enters:
                player.enter(card, as_head=now < joins)
            elif now not in (joins, goes_up):
                player.hop(card)
            elif enters < now < goes_up and player.joins_are_final:
                player.join(card)
            player.fill_spaces()
    except IllegalMoveError:
        return player.moves, False
    return tidy(position, rules, player.moves, player.sources, may_idle=True), True


class _Player:
    def __init__(self, position: Position, rules: Rules, model: Model, column_model: int) -> None:
        self.position, self.rules = position, rules
        self.model, self.column_model = model, column_model
        self.yet_to_hop: set[Card] = set()
        self.game = Game(position, rules)
        self.columns = self.game.columns
        self.moves: list[Move] = []
        self.sources: dict[int, int] = {}  # by a move's index, the column it leaves, from 1
        self.joins_are_final = True
        self.redeals_due = 0
        # An app fills a space at once. Such a card waits there until the order has it enter.
        self.waiting: set[Card] = set()

    def fill_spaces(self) -> None:
        while self.game.reserve and self.rules.spaces != "free" and not all(self.columns):
            self.waiting.add(self.game.reserve[-1])
            self.play(self.game.reserve[-1], self.columns.index([]))

    def enter(self, card: Card, as_head: bool) -> None:
        if card in self.waiting and as_head:
            self.waiting.remove(card)
        elif self.joins_are_final and as_head:
            self.play(card, self.space())
        else:
            self.join(card)

    def join(self, card: Card) -> None:
        """Onto a parent or, where that can be undone, failing that to a space."""
        target = self.parent_for(card)
        if target is None:
            target = self.split_ring(card)
        if target is None and self.joins_are_final:
            raise IllegalMoveError(str(card), "it has no parent")
        self.play(card, self.space() if target is None else target)
        self.waiting.discard(card)

    def hop(self, card: Card) -> None:
        self.yet_to_hop.remove(card)
        column = next(column for column in self.columns if card in column)
        if not self.is_named(card, column[column.index(card) - 1]):
            self.join(card)

    def raise_card(self, card: Card) -> None:
        for column in self.columns:
            if card in column[:-1]:
                self.join(column[column.index(card) + 1])
                break
        self.play(card, None)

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

    def split_ring(self, card: Card) -> int | None:
        """A run that ends in its own parent holds every kind, so its end fits another column."""
        for column in self.columns:
            if card in column and self.column_model != NAMED and self.fits(card, column[-1]):
                for other in column[column.index(card) + 1 :]:
                    if (target := self.parent_for(other)) is not None:
                        self.play(other, target)
                        return target
        return None

    def fits(self, card: Card, parent: Card) -> bool:
        if self.column_model == NAMED:
            return self.is_named(card, parent)
        return not objection_to_building(card, parent, self.game.base, self.rules)

    def is_named(self, card: Card, parent: Card) -> bool:
        return self.model.lies_on(number_of(card, self.position), number_of(parent, self.position))

    def space(self) -> int:
        """An empty column. Where joins can be undone, a head makes way if need be."""
        for column in () if self.joins_are_final else self.columns:
            if all(self.columns) and (target := self.parent_for(column[0])) is not None:
                self.play(column[0], target)
        if all(self.columns):
            raise IllegalMoveError("a fill", "there is no space")
        return self.columns.index([])

    def play(self, card: Card, target: int | None) -> None:
        """Move the card to a column or else up, after any draws that it needs."""
        game = self.game
        if card in game.stock or card in game.waste:
            # The limit only guards against a fault: endless shuffles show a card far sooner.
            for _ in range(_MOST_DRAWS):
                if game.redeals_used >= self.redeals_due and game.source(card):
                    break
                self.moves.append(DRAW if game.stock else REDEAL)
                game.play(self.moves[-1])
        for number, column in enumerate(self.columns, 1):
            if card in column:
                self.sources[len(self.moves)] = number
        move = Move("foundation", card) if target is None else Move("column", card, target + 1)
        game.play(move)
        self.moves.append(move)
