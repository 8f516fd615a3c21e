"""Luck or skill: each decision of a game, judged by what the player could see.

The model is GNU Backgammon's analysis, which scores the moves and the dice apart. Each position
gets one chance. A card that comes into view changes it by luck, and the rest of a move's change is
its cost. So the chance at the start, less the costs, plus the luck, is the chance at the end.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from solver.analysis.mistakes import kind_of
from solver.analysis.searches import Progress
from solver.errors import IllegalMoveError, InputError
from solver.formats.move_files import as_moves, follow
from solver.game.cards import Card
from solver.game.deals import is_forced_fill
from solver.game.lines import seen_along
from solver.game.moves import Move
from solver.game.observation import check_seen, filled_in
from solver.game.position import PartialPosition, Position, cards_up
from solver.game.referee import Game
from solver.game.rules import Rules, check_rules
from solver.game.validation import check_position
from solver.hidden.network_files import NetworkSource
from solver.limits import REVIEW_NODES, Limits
from solver.players.playing import PlayerSpec

MISTAKE = 0.1
LUCKY = 0.1
MAX_LUCKY_TURNS = 5
# Slips are told if there are so many, and together they cost as much as a mistake.
FEWEST_SLIPS = 3
# So many moves without a slip end a stretch.
GAP = 20
COSTLY = 0.05


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    """A move that had an alternative. `move` is its place in the file, from 1.

    `best` is another move only where the cost is proved, alone or in a sum of slips. Any other
    cost is mostly the estimates' error, and may be below zero. `then` has the card moves planned to
    follow `best`. `margin` is half of the cost's 95% interval: 0 if it is exact, and None where no
    cost was measured. A mistake or a slip has a `kind`, and in `reason` any fact that shows it.
    """

    move: int
    played: Move
    best: Move
    cost: float
    mistake: bool
    exact: bool
    then: tuple[Move, ...]
    margin: float | None
    kind: str | None = None
    reason: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Moment:
    """One move, and the chance after it and the cards that it has `shown`.

    A fill that the file left out has the number of the move before it. `margin` is the chance's.
    """

    move: int
    played: Move
    chance: float
    cost: float
    luck: float
    mistake: bool
    shown: tuple[Card, ...]
    margin: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Slips:
    """Small costs in one stretch of the game, and their sum.

    The player drew at some of these `moves`, though a card could go up or be built.
    """

    moves: tuple[int, ...]
    cost: float
    not_put_up: tuple[Card, ...]
    not_built: tuple[Card, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class FairReview:
    """`course` has every move. `unjudged` are those in doubt when the budget ran out."""

    start_chance: float
    start_margin: float
    end_chance: float
    luck: float
    decisions: tuple[Decision, ...]
    course: tuple[Moment, ...]
    nodes: int
    seconds: float
    unjudged: tuple[int, ...] = ()
    network: str | None = None
    goal: str | None = None
    slips: tuple[Slips, ...] = ()

    @property
    def mistakes(self) -> tuple[Decision, ...]:
        return tuple(decision for decision in self.decisions if decision.mistake)

    @property
    def lucky_turns(self) -> tuple[Moment, ...]:
        """The few largest turns of luck, good or bad, in the order of play."""
        turns = [moment for moment in self.course if abs(moment.luck) >= LUCKY]
        largest = sorted(turns, key=lambda moment: -abs(moment.luck))[:MAX_LUCKY_TURNS]
        return tuple(moment for moment in turns if moment in largest)


def review_no_peek(
    position: Position,
    rules: Rules,
    moves: str | Iterable[Move | str],
    *,
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    player_seed: int = 0,
    progress: Progress | None = None,
    network: NetworkSource = None,
) -> FairReview:
    """Judge each decision by what the player could see. The limits hold for the whole review."""
    check_position(position, rules)
    played = follow(position, rules, as_moves(moves))
    seen = seen_along(position, rules, played.moves)
    expert = PlayerSpec.of("expert", player_seed, None, "win", network)
    budget = review_budget(max_nodes, timeout, memory)
    return _review(seen, rules, played.moves, played.numbers, expert, budget, progress)


def review_seen(
    seen: Sequence[PartialPosition],
    rules: Rules,
    moves: Sequence[Move],
    *,
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    player_seed: int = 0,
    progress: Progress | None = None,
    network: NetworkSource = None,
) -> FairReview:
    """The same for a game with unknown cards: `seen` before each move, and after the last."""
    check_rules(rules)
    moves = as_moves(moves)
    if len(seen) != len(moves) + 1 or not all(isinstance(one, PartialPosition) for one in seen):
        raise InputError("give a PartialPosition for before each move, and one for after the last.")
    for one in seen:
        check_seen(one, rules)
    for number, (before, move) in enumerate(zip(seen, moves, strict=False), 1):
        reason = Game(filled_in(before), rules).why_illegal(move)
        if move.card in before.unseen + before.stock_any_order or None in before.reserve[-1:]:
            reason = "a card that lies face up has not been named"
        if reason:
            raise IllegalMoveError(str(move), reason, number)
    if None in seen[0].reserve[-1:]:
        raise InputError("the reserve's top card lies face up; name it first.")
    expert = PlayerSpec.of("expert", player_seed, None, "win", network)
    budget = review_budget(max_nodes, timeout, memory)
    if rules.stock_at_will:
        seen = list(_remembering(seen))
    return _review(seen, rules, moves, range(1, len(seen)), expert, budget, progress)


def review_budget(max_nodes: float | None, timeout: float | None, memory: float | None) -> Limits:
    """No clock runs unless one is asked for, so a review is the same on a slow machine."""
    return Limits.of(REVIEW_NODES if max_nodes is None else max_nodes, timeout, memory)


def _review(
    seen: Sequence[PartialPosition],
    rules: Rules,
    moves: Sequence[Move],
    numbers: Sequence[int],
    expert: PlayerSpec,
    budget: Limits,
    progress: Progress | None,
) -> FairReview:
    from solver.analysis.assessing import Assessment
    from solver.analysis.luck import Evaluator, SeenGame
    from solver.players.advice import known_moves

    shown = [_shown(seen[at], move, seen[at + 1], rules) for at, move in enumerate(moves)]
    options = [known_moves(one, rules) for one in seen]
    choices = [
        at
        for at, move in enumerate(moves)
        if len(options[at]) > 1 and not is_forced_fill(Game(filled_in(seen[at]), rules), move)
    ]
    evaluator = Evaluator(rules, expert, budget, progress)
    found = Assessment(evaluator, SeenGame(seen, moves, shown))
    found.assess(choices)
    course = [
        Moment(
            move=numbers[at],
            played=move,
            chance=found.chances[at + 1],
            cost=found.costs[at],
            luck=round(found.luck[at], 11) + 0.0,
            mistake=at in found.better and round(found.costs[at], 9) >= MISTAKE,
            shown=shown[at],
            margin=found.chance_margins[at + 1],
        )
        for at, move in enumerate(moves)
    ]
    plans = found.slips | found.better
    decisions: dict[int, Decision] = {}
    for at, following in pairwise([*choices, len(moves)]):
        best, *then = plans.get(at, (moves[at],))
        kind, reason = kind_of(seen[at], rules, moves[at], plans[at]) if at in plans else (None, "")
        decisions[at] = Decision(
            move=numbers[at],
            played=moves[at],
            best=best,
            # A move with no alternative has a cost only where a chance would pass 0 or 1.
            cost=sum(found.costs[at if decisions else 0 : following]),
            mistake=course[at].mistake,
            exact=at >= found.exact_from,
            then=tuple(then),
            margin=0.0 if at >= found.exact_from else found.cost_margins.get(at),
            kind=kind,
            reason=reason,
        )
    return FairReview(
        start_chance=found.chances[0],
        start_margin=found.chance_margins[0],
        end_chance=found.chances[-1],
        luck=sum((moment.luck for moment in course), 0.0),
        decisions=tuple(decisions.values()),
        course=tuple(course),
        nodes=evaluator.meter.nodes,
        seconds=evaluator.meter.seconds,
        unjudged=tuple(sorted(numbers[at] for at in found.unjudged)),
        network=evaluator.network.name,
        goal=evaluator.network.goal,
        slips=tuple(_slips(decisions, seen, options)),
    )


def _slips(
    decisions: dict[int, Decision], seen: Sequence[PartialPosition], options: Sequence[list[Move]]
) -> Iterator[Slips]:
    slips = {at: d for at, d in decisions.items() if d.best != d.played and not d.mistake}
    if len(slips) < FEWEST_SLIPS or sum(slip.cost for slip in slips.values()) < MISTAKE:
        return
    stretches: list[list[int]] = []
    for at in slips:
        if not stretches or at - stretches[-1][-1] > GAP:
            stretches.append([])
        stretches[-1].append(at)
    for stretch in stretches:
        if (cost := sum(slips[at].cost for at in stretch)) >= COSTLY:
            draws = [at for at in stretch if slips[at].played.card is None]
            passed = [move for at in draws for move in _tempting(options[at], seen[at])]
            cards = dict.fromkeys(move.card for move in passed if move.card is not None)
            up = [card for card in cards if Move("foundation", card) in passed]
            yield Slips(
                moves=tuple(slips[at].move for at in stretch),
                cost=cost,
                not_put_up=tuple(up),
                not_built=tuple(card for card in cards if card not in up),
            )


def _tempting(moves: list[Move], seen: PartialPosition) -> list[Move]:
    """The moves that put a card up, or build one that is in no column on another card."""
    columns = seen.columns
    built = {card for column in columns for card in column}.union(cards_up(seen))
    return [m for m in moves if not m.column or (m.card not in built and columns[m.column - 1])]


def _remembering(seen: Sequence[PartialPosition]) -> Iterator[PartialPosition]:
    """A card that is shuffled among unnamed ones stays known. At will, its place is no matter."""
    named: set[Card | None] = set()
    for one in seen:
        named.update(one.stock + one.waste + one.stock_any_order)
        cards = [card for card in one.unseen + one.stock_any_order if card in named]
        if None in one.waste and cards:
            unseen = tuple(card for card in one.unseen if card not in named)
            hand = [cards.pop() if c is None and cards else c for c in one.waste + one.stock]
            waste, stock = tuple(hand[: len(one.waste)]), tuple(hand[len(one.waste) :])
            one = replace(one, waste=waste, stock=stock, stock_any_order=(), unseen=unseen)
        yield one


def _shown(
    before: PartialPosition, move: Move, after: PartialPosition, rules: Rules
) -> tuple[Card, ...]:
    """The cards that the move brought into view. A stock at will has no order to learn."""
    unknown = set(before.unseen)
    if not rules.stock_at_will:
        unknown.update(before.stock_any_order)
        if move.kind == "redeal" and rules.redeal_order == "shuffled":
            unknown.update(card for card in before.waste if card is not None)
    in_view = after.waste + after.stock[::-1] + after.reserve
    return tuple(card for card in in_view if card is not None and card in unknown)
