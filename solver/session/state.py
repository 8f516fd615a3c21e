"""One moment of a game: what the player knows, and whether the game goes on."""

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from solver.errors import IllegalMoveError, InputError
from solver.game.cards import DECK, Card, PartialPile
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.observation import check_seen, filled_in, observe
from solver.game.position import PartialPosition, Position
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.game.scopes import STANDARD_RULES
from solver.game.validation import check_position
from solver.wording import counted, listed

# Every state is held for `undo`, so this bounds the memory, and the time to open a saved game.
MAX_MOVES = 1_000_000
# Every reply waits for `status`. A game with more idle builds than this counts as in play.
_MAX_POSITIONS = 1500
# The rules under which its search misses no way to gain.
_STATUS_SCOPE = STANDARD_RULES

PileName = Literal["reserve", "waste", "stock"]
PILES: tuple[PileName, ...] = ("reserve", "waste", "stock")


class RefusalError(InputError):
    """Why a line changed nothing. `code` is a word for programs, from the list in docs/apps.md."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Place(NamedTuple):
    pile: PileName
    depth: int  # 0 for the top card


# A move, or the names of the cards that came into view.
Action = Move | list[Card | None]
# Moves in the order of play, each with the state that it was made on.
Trail = Sequence[tuple["GameState", Move]]


@dataclass(frozen=True, kw_only=True, eq=False)
class GameState:
    """`truth` has every card of a game that we dealt. In a game that is followed it is None.

    `unnamed` are the places that have just come into view there, in the order turned. `in_hand`
    are the cards known to lie somewhere among the unknown places of the stock and the waste.
    `covers_cards` is set once a card has gone unnamed after a redeal, and so may never be named.
    """

    rules: Rules
    seen: PartialPosition
    truth: Position | None = None
    unnamed: tuple[Place, ...] = ()
    in_hand: frozenset[Card] = frozenset()
    covers_cards: bool = False
    moves_made: int = 0
    last_move: Move | None = None
    before: "GameState | None" = field(default=None, repr=False)

    @staticmethod
    def initial(position: Position | PartialPosition, rules: Rules) -> "GameState":
        if isinstance(position, PartialPosition):
            check_seen(position, rules)
            seen, truth = position, None
        else:
            check_position(position, rules)
            seen, truth = observe(position, rules), position
        fanned = range(len(seen.reserve) if rules.open_reserve else 0)
        unnamed = _unknown_in_view(seen, rules, [Place("reserve", at) for at in fanned])
        in_hand = frozenset(seen.stock_any_order)
        return GameState(rules=rules, seen=seen, truth=truth, unnamed=unnamed, in_hand=in_hand)

    @property
    def score(self) -> int:
        return sum(self.seen.foundations)

    @cached_property
    def unknown(self) -> frozenset[Card]:
        return frozenset(self.seen.unseen + self.seen.stock_any_order)

    @cached_property
    def guess(self) -> Position:
        """A position that fits what is known, for questions that no hidden card bears on."""
        return filled_in(self.seen)

    @cached_property
    def legal(self) -> list[Move]:
        return [] if self.unnamed else self.game().legal_moves()

    def game(self) -> Game:
        return Game(self.guess, self.rules)

    @property
    def turn(self) -> Move:
        return DRAW if self.seen.stock else REDEAL

    def locate(self, card: Card) -> tuple[str, PartialPile]:
        """The name of a known card's pile, and the cards from that one to the top."""
        piles = {str(name): getattr(self.seen, name) for name in PILES}
        piles |= {f"column {number}": cards for number, cards in enumerate(self.seen.columns, 1)}
        piles["foundation"] = (card,)
        name = next(name for name, cards in piles.items() if card in cards)
        return name, piles[name][piles[name].index(card) :]

    def trail(self, since: int = 0) -> Trail:
        """The moves after the first `since`."""
        trail, state = [], self
        while state.last_move and state.before and state.moves_made > since:
            trail.append((state.before, state.last_move))
            state = state.before
        return trail[::-1]

    def moves(self) -> list[Move]:
        return [move for _, move in self.trail()]

    def moments(self) -> list["GameState"]:
        """The state before each move, with its cards named, and then this one."""
        return [*(state for state, _ in self.trail()), self]

    def after(self, action: Action) -> "GameState":
        """Raises InputError for what cannot be, and gives no hidden card away."""
        return self._moved(action) if isinstance(action, Move) else self.named(action)

    def _moved(self, move: Move) -> "GameState":
        self.check_all_named()
        if self.moves_made == MAX_MOVES:
            raise InputError(f"a game may have at most {MAX_MOVES:,} moves.")
        if move.card in self.unknown:
            raise IllegalMoveError(str(move), f"{move.card} is not in view")
        if move.order is not None and None in self.seen.waste:
            raise IllegalMoveError("redeal", "the waste has unnamed cards, so give no order")
        game = Game(self.truth or self.guess, self.rules)
        game.play(move)
        if self.truth:
            seen = observe(game, self.rules)
            in_hand = frozenset(seen.stock_any_order)
            state = replace(self, seen=seen, truth=game.position(), in_hand=in_hand)
        else:
            state = self._followed(game, move)
        return replace(state, moves_made=self.moves_made + 1, last_move=move, before=self)

    def named(self, cards: Sequence[Card | None]) -> "GameState":
        """With the cards that came into view. None passes over one that lies covered."""
        if not self.unnamed:
            raise RefusalError("nothing_to_do", "no card is waiting to be named.")
        if len(cards) != len(self.unnamed):
            wanted = counted(len(self.unnamed), "card")
            raise InputError(f"name {wanted}, not {len(cards)}: {self.question()}.")
        state = self
        for place, card in zip(self.unnamed, cards, strict=True):
            if card is not None:
                if reason := state.why_cannot_name(place.pile, card):
                    raise RefusalError("clash", f"that cannot be: {reason}. {self._way_out(card)}")
                state = state._with_card(place, card)
            elif place.depth == 0:
                raise InputError(f"the {place.pile}'s top card lies face up, so it needs a name.")
        covers_cards = self.covers_cards or (None in cards and self.seen.redeals_used > 0)
        return replace(state, unnamed=(), covers_cards=covers_cards)

    def check_all_named(self) -> None:
        if self.unnamed:
            raise RefusalError("unnamed_card", f"first name {self.question()}, with `saw`.")

    def question(self) -> str:
        """The unnamed places in words."""
        parts = []
        for pile in dict.fromkeys(place.pile for place in self.unnamed):
            depths = [place.depth for place in self.unnamed if place.pile == pile]
            if depths == [0]:
                parts.append(f"the {pile}'s top card")
            elif pile == "reserve":
                parts.append(f"the reserve's {counted(len(depths), 'unknown card')}, top first")
            else:
                many = f"the {len(depths)} new cards in the waste, first turned first"
                parts.append(many if depths[1:] else "the unknown card just turned")
        return listed(parts, "and then")

    def why_cannot_name(self, pile: PileName, card: Card) -> str | None:
        """Why the card cannot be at an unknown place of the pile, or None if it can."""
        seen = self.seen
        if card not in self.unknown:
            return f"{card} is already {self._whereabouts(card)}"
        if card in self.in_hand:
            return f"{card} was seen in the stock" if pile == "reserve" else None
        if pile != "reserve" and (seen.stock + seen.waste).count(None) == len(self.in_hand):
            return f"{card} was not among the cards redealt, so it must be in the reserve"
        return None

    def naming_of(self, card: Card) -> str | None:
        """When and where the card was first named, if it was."""
        for state in self.moments():
            if card not in state.unknown:
                when = f"after move {state.moves_made}" if state.moves_made else "at the start"
                return f"first named {when}, {state._whereabouts(card)}"
        return None

    def _way_out(self, card: Card) -> str:
        if naming := self.naming_of(card):
            return f"It was {naming}. If that was another card, `fix {card} CARD` mends it."
        return f"If you named it as another card, `fix CARD {card}` mends that."

    def _whereabouts(self, card: Card) -> str:
        if (pile := self.locate(card)[0]) == "foundation":
            return "on its foundation"
        return f"in the {pile}" if pile in PILES else f"in {pile}"

    def _with_card(self, place: Place, card: Card) -> "GameState":
        pile = list(getattr(self.seen, place.pile))
        pile[-1 - place.depth] = card
        seen = replace(self.seen, **{place.pile: tuple(pile)})  # type: ignore[arg-type]
        return self._knowing(seen, self.unknown - {card}, self.in_hand - {card})

    def _followed(self, game: Game, move: Move) -> "GameState":
        """The move has been made with stand-ins for the unknown cards, which now turn back."""
        unknown, in_hand = self.unknown, self.in_hand
        if move == REDEAL and self.rules.redeal_order == "shuffled":
            shuffled = {card for card in self.seen.waste if card is not None}
            unknown, in_hand = unknown | shuffled, in_hand | shuffled

        def masked(pile: list[Card]) -> PartialPile:
            return tuple(None if card in unknown else card for card in pile)

        reserve, stock, waste = masked(game.reserve), masked(game.stock), masked(game.waste)
        seen = replace(observe(game, self.rules), reserve=reserve, stock=stock, waste=waste)
        turned = range(len(seen.waste) - len(self.seen.waste))
        unnamed = _unknown_in_view(seen, self.rules, [Place("waste", at) for at in turned[::-1]])
        return replace(self._knowing(seen, unknown, in_hand), unnamed=unnamed)

    def _knowing(
        self, seen: PartialPosition, unknown: frozenset[Card], in_hand: frozenset[Card]
    ) -> "GameState":
        # While the waste has unknown places, a card in hand need not be in the stock.
        in_stock = frozenset() if None in seen.waste else in_hand
        seen = replace(
            seen, stock_any_order=tuple(sorted(in_stock)), unseen=tuple(sorted(unknown - in_stock))
        )
        return replace(self, seen=seen, in_hand=in_hand)


def card_text(cards: Sequence[Card | None]) -> str:
    return " ".join("??" if card is None else str(card) for card in cards)


def _unknown_in_view(seen: PartialPosition, rules: Rules, also: list[Place]) -> tuple[Place, ...]:
    """The unknown ones among `also` and the top cards that lie face up."""
    tops = [Place(pile, 0) for pile in PILES if pile != "stock" or rules.open_stock]
    return tuple(
        place
        for place in dict.fromkeys(also + tops)
        if getattr(seen, place.pile)[::-1][place.depth : place.depth + 1] == (None,)
    )


@lru_cache(maxsize=4)
def status(state: GameState) -> Literal["playing", "won", "over"]:
    """As far as the player can tell. To `DeadEnds` any build from the waste gains; not here."""
    if state.score == 52:
        return "won"
    can_tell = not state.unnamed and _STATUS_SCOPE.holds_for(state.rules)
    return "over" if can_tell and not _may_gain(state) else "playing"


def _may_gain(state: GameState) -> bool:
    """False only if no line raises the score or uncovers an unknown card, however those lie."""
    start, loose = _loosened(state)
    # The last unknown card of the reserve is no secret.
    secret = set(start.reserve + start.waste) & state.unknown
    if len(state.seen.unseen) == 1 and None in state.seen.reserve:
        secret -= set(start.reserve)
    rules = state.rules
    last_to_count = len(rules.draws) - 1 if rules.redeals == "unlimited" else rules.redeals
    waiting = deque([(start, loose)])
    reached: set[Hashable] = set()
    while waiting and len(reached) < _MAX_POSITIONS:
        position, loose = waiting.popleft()
        for move, after in _card_moves(position, loose, rules):
            if after.score > start.score or secret & {*after.reserve[-1:], *after.waste[-1:]}:
                return True
            left = loose - {move.card}
            used = min(after.redeals_used, last_to_count)
            node = replace(after, columns=tuple(sorted(after.columns)), redeals_used=used), left
            if node not in reached:
                reached.add(node)
                waiting.append(node)
    return bool(waiting)


def _loosened(state: GameState) -> tuple[Position, frozenset[Card]]:
    """The position without the cards whose turn is unknown, and every card that may be one."""
    seen, rules, guess = state.seen, state.rules, state.guess
    can_redeal = seen.redeals_used != rules.redeals
    hand = seen.stock + seen.waste if can_redeal else seen.stock
    will_shuffle = can_redeal and rules.redeal_order == "shuffled"
    if not (None in hand or will_shuffle or rules.stock_at_will):
        return guess, frozenset()
    loose = {card for card in hand if card is not None}
    if None in hand:
        is_all_seen = (seen.stock + seen.waste).count(None) == len(state.in_hand)
        loose |= state.in_hand if is_all_seen else state.unknown
    return replace(guess, stock=(), waste=() if can_redeal else guess.waste), frozenset(loose)


def _card_moves(
    position: Position, loose: frozenset[Card], rules: Rules
) -> Iterator[tuple[Move, Position]]:
    """Each move of a card, at once or after any number of draws, and where it leads."""
    game = Game(position, rules)

    def moves_of(cards: Sequence[Card]) -> Iterator[tuple[Move, Position]]:
        for move in game.legal_moves():
            if move.card in cards:
                (after := game.copy()).play(move)
                yield move, after.position()

    yield from moves_of(DECK)
    for card in loose:
        game.waste.append(card)
        yield from moves_of([card])
        game.waste.pop()
    # No pass after the `last` differs from it.
    last = max(position.redeals_used + 1, len(rules.draws) - 1)
    while game.stock or (game.redeals_used < last and not game.why_illegal(REDEAL)):
        game.play(DRAW if game.stock else REDEAL)
        yield from moves_of(game.waste[-1:] + game.stock[-1:])
