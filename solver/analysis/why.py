"""Why a position is lost. Whatever is stated is proved; what a budget hides is named as such."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, NamedTuple

from solver.analysis.searches import Progress, Searches
from solver.analysis.shuffles import ShuffleOdds, shuffle_odds, shuffles_matter
from solver.errors import InputError
from solver.game.cards import Card, foundation_cards
from solver.game.position import Position
from solver.game.referee import replay
from solver.game.rules import DEFAULT_RULES, MAX_REDEALS, Rules
from solver.game.scopes import allows_all_of
from solver.game.validation import check_position
from solver.limits import Limit, Limits
from solver.result import EngineChoice, Result, Verdict

NODES_PER_SEARCH = 3_000_000
SHUFFLES = 30
# Of the time that is left, what one of the many searches may take.
_SHARE = 0.2
_MAX_MORE_REDEALS = 8
_SMALL_NUMBERS = 3


class RuleChange(NamedTuple):
    option: str
    value: Any


@dataclass(frozen=True, slots=True, kw_only=True)
class Why:
    """What holds a lost position back.

    Some line gets `score_reached` cards up, and `best_score` is that number once no line is proved
    to do better. `stuck_reserve` is the first reserve card that can never leave. `never_up` has,
    for each suit that can never be finished, its first card that can never go up.

    `blame` is `deal` if no shuffle could win and `shuffle` if another one does; `shuffles` has
    those that were tried. `undecided` names each field that a budget left incomplete, and
    `undecided_changes` the rule changes that may or may not win.
    """

    best_score: int | None
    score_reached: int
    stuck_reserve: Card | None
    never_up: tuple[Card, ...]
    would_win_with: tuple[RuleChange, ...]
    blame: Literal["deal", "shuffle"] | None
    shuffles: ShuffleOdds | None
    undecided: tuple[str, ...]
    undecided_changes: tuple[RuleChange, ...]
    seconds: float
    ran_out: Limit | None


def why(
    position: Position,
    rules: Rules = DEFAULT_RULES,
    *,
    solved: Result | None = None,
    engine: EngineChoice = "auto",
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    progress: Progress | None = None,
) -> Why | None:
    """Explain a loss, or give None unless the position is proved lost.

    `solved` is the position's solve, if you have it. `max_nodes` and `memory` limit each search,
    and `timeout` all of them together. With neither, the limits are 3M nodes and 60 seconds.
    """
    check_position(position, rules)
    budget = Limits.of(max_nodes, timeout, memory)
    solved = solved or Searches(budget, engine, None).solve(position, rules)
    if solved.verdict != "lost":
        return None
    if max_nodes is None and timeout is None:
        budget = with_default_nodes(budget, solved)
    searches = Searches(budget, engine, progress)
    best = solved
    if not solved.optimal:
        best = searches.solve(position, rules, share=2 * _SHARE, best_score=True)
        best = solved if (solved.score or 0) > (best.score or 0) else best
    end = replay(position, rules, best.moves)
    stuck, stuck_is_known = _stuck_reserve(searches, position, rules, end)
    never_up, all_are_known = _never_up(searches, position, rules, end, stuck)
    changes = dict(_tried_changes(searches, position, rules))
    odds = None
    blame: Literal["deal", "shuffle"] | None = None
    if shuffles_matter(position, rules):
        # Unlimited shuffles bring up any card at will, which no single shuffle can better.
        if changes[RuleChange("redeals", "unlimited")] == "lost":
            blame = "deal"
        else:
            odds = _sampled_shuffles(searches, position, rules)
            # A shuffle may happen to keep the order.
            if (odds and odds.won) or changes[RuleChange("redeal_order", "kept")] == "won":
                blame = "shuffle"
    complete = {
        "best_score": best.optimal,
        "stuck_reserve": stuck_is_known,
        "never_up": all_are_known,
        "would_win_with": "unknown" not in changes.values(),
        "blame": blame or not shuffles_matter(position, rules),
    }
    undecided = tuple(name for name, is_complete in complete.items() if not is_complete)
    return Why(
        best_score=end.score if best.optimal else None,
        score_reached=end.score,
        stuck_reserve=stuck,
        never_up=never_up,
        would_win_with=tuple(change for change in changes if changes[change] == "won"),
        blame=blame,
        shuffles=odds,
        undecided=undecided,
        undecided_changes=tuple(change for change in changes if changes[change] == "unknown"),
        seconds=searches.meter.seconds,
        ran_out=(searches.ran_out or (odds.ran_out if odds else None)) if undecided else None,
    )


def with_default_nodes(budget: Limits, solved: Result) -> Limits:
    """The search for the best score proves the loss again first, so the default allows for that."""
    return replace(budget, max_nodes=max(NODES_PER_SEARCH, 3 * solved.nodes))


def _stuck_reserve(
    searches: Searches, position: Position, rules: Rules, end: Position
) -> tuple[Card | None, bool]:
    """The first card that can never leave, and whether that is known. Some line reaches `end`."""
    size = len(position.reserve)
    can, cannot = _bracket(
        size - len(end.reserve),
        size + 1,
        lambda count: searches.can_reach(position, rules, _SHARE, leave_reserve=count),
    )
    is_known = cannot == can + 1
    return position.reserve[-cannot] if is_known and cannot <= size else None, is_known


def _never_up(
    searches: Searches, position: Position, rules: Rules, end: Position, stuck: Card | None
) -> tuple[tuple[Card, ...], bool]:
    """The lowest card of each suit that is proved never to go up, and whether none is lower."""
    buried = position.reserve[: position.reserve.index(stuck) + 1] if stuck is not None else ()
    suits = [foundation_cards(position.base, suit, 13) for suit in range(4)]

    def bracket(suit: int) -> tuple[int, int]:
        cards = suits[suit]
        return _bracket(
            max(position.foundations[suit], end.foundations[suit]),
            min((position.height(card) + 1 for card in buried if card in cards), default=14),
            lambda count: searches.can_reach(position, rules, _SHARE, up=[cards[count - 1]]),
        )

    brackets = list(map(bracket, range(4)))
    never = [suits[suit][no - 1] for suit, (_, no) in enumerate(brackets) if no <= 13]
    return tuple(never), all(cannot == can + 1 for can, cannot in brackets)


def _bracket(can: int, cannot: int, ask: Callable[[int], bool | None]) -> tuple[int, int]:
    """Close the gap between a count that can be reached and one that cannot, while `ask` can tell.

    The answer is most often at one of the two ends, so those are tried before any halving.
    """
    ends = [cannot - 1, can + 1]
    while cannot > can + 1:
        count = ends.pop() if ends else (can + cannot) // 2
        if (reached := ask(count)) is None:
            break
        can, cannot = (count, cannot) if reached else (can, count)
    return can, cannot


def _tried_changes(
    searches: Searches, position: Position, rules: Rules
) -> Iterator[tuple[RuleChange, Verdict]]:
    def verdict(change: RuleChange) -> Verdict:
        changed = rules.with_options(**{change.option: change.value})
        return searches.solve(position, changed, share=_SHARE).verdict

    if rules.redeals != "unlimited":
        unlimited = RuleChange("redeals", "unlimited")
        at_best = verdict(unlimited)
        most = min(rules.redeals + _MAX_MORE_REDEALS, MAX_REDEALS)
        for redeals in range(rules.redeals + 1, most + 1) if at_best == "won" else ():
            change = RuleChange("redeals", redeals)
            yield change, (found := verdict(change))
            if found == "won":
                break
        yield unlimited, at_best
    for change in _other_changes(position, rules):
        yield change, verdict(change)


def _other_changes(position: Position, rules: Rules) -> Iterator[RuleChange]:
    """Each option's other values, from the table. Of a number, only a few smaller ones."""
    has_redeals = position.redeals_used != rules.redeals
    for name, row in rules.options().items():
        if row.is_layout or name == "redeals" or (name == "redeal_order" and not has_redeals):
            continue
        now = getattr(rules, name)
        values = row.looser[row.looser.index(now) :] if row.looser else row.values
        if row.is_number:
            most = max(now) if isinstance(now, tuple) else now
            values = [value for value in values[:_SMALL_NUMBERS] if value < most]
        for value in values:
            # The runs already built may not be legal another way.
            with suppress(InputError):
                check_position(position, changed := rules.with_options(**{name: value}))
                # A stricter rule wins nothing, so none is tried.
                if value != now and not allows_all_of(rules, changed):
                    yield RuleChange(name, value)


def _sampled_shuffles(searches: Searches, position: Position, rules: Rules) -> ShuffleOdds | None:
    """The shuffles together cost no more than a few of the other searches."""
    nodes, engine = searches.budget.max_nodes, searches.engine
    each = searches.limits(nodes // 10 + 1 if nodes else 0, share=1 / (SHUFFLES + 1))
    return shuffle_odds(position, rules, SHUFFLES, engine=engine, **asdict(each)) if each else None
