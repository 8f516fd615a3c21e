"""How a game starts: from a seed, from a fresh winnable deal, or from questions about a table."""

import secrets
from collections.abc import Generator, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from typing import cast

from solver.analysis.grading import MAX_MISSES, Difficulty, find
from solver.errors import InputError
from solver.formats.notation import find_card, parse_cards, parse_rank
from solver.game.cards import DECK, SUIT_NAMES, Card, Pile
from solver.game.deals import MAX_SEED, check_seed, deal, seed_name
from solver.game.position import PartialPosition
from solver.game.referee import why_cannot_build
from solver.game.rules import Rules
from solver.game.validation import MAX_REDEALS_USED, stock_size
from solver.limits import Limits, Meter
from solver.result import Result
from solver.session.history import History
from solver.session.state import GameState, RefusalError
from solver.wording import counted, quoted

# Someone is waiting, so a question gets less time than a solve.
DEFAULT_TIMEOUT = 10.0
# Short enough to tell a friend.
_FRESH_SEEDS = range(1, 10**6)
# Giving up on a hard deal is quicker than deciding it.
_NODES_PER_DEAL = 200_000
# Each number's search starts further from the next one's than any search goes.
_SEEDS_PER_NUMBER = MAX_MISSES + 7


def seeded_game(seed: int | str, rules: Rules, dealer: str) -> History:
    start = GameState.initial(deal(seed, rules, dealer=dealer), rules)
    return History(start=start, seed=seed_name(check_seed(seed, dealer)), dealer=dealer)


def winnable_game(
    rules: Rules, dealer: str, difficulty: str | None, limits: Limits, number: int | None = None
) -> History:
    """A random deal, or the one for `number`. Time is limited even if only nodes were."""
    from solver import solving

    solving.prepare()
    timeout = limits.timeout or DEFAULT_TIMEOUT
    meter, none = Meter(limits), f"no {difficulty or 'winnable'} deal was found"

    def check_time(result: Result) -> None:
        if meter.seconds > timeout and (difficulty or result.verdict != "won"):
            why = f"{none} in {timeout:g} s; a longer --timeout may find one."
            raise RefusalError("no_deal", why)

    start, each = secrets.choice(_FRESH_SEEDS), Limits(_NODES_PER_DEAL, timeout, limits.memory)
    if number is not None:
        # The user's limits may end the search, but must not change what it finds.
        start, each = 1 + number * _SEEDS_PER_NUMBER % MAX_SEED, Limits.of(_NODES_PER_DEAL, timeout)
    wanted = cast(Difficulty | None, difficulty)
    for found in find(rules, wanted, start, dealer=dealer, on_solve=check_time, **asdict(each)):
        return replace(seeded_game(found.seed, rules, dealer), difficulty=found.difficulty)
    raise RefusalError("no_deal", f"{none} under these rules.")


def questions_about(rules: Rules) -> Generator[str, str, PartialPosition]:
    """Yields each question about a real game, is sent its answer, and returns the position.

    Raises InputError for an answer that cannot be. The game itself asks for the piles' top cards.
    """
    answer = yield "Has it just been dealt? Press Enter for yes, or type no."
    if answer.lower() not in ("", "y", "yes", "n", "no"):
        raise InputError(f"answer yes or no, not {quoted(answer)}.")
    fresh = not answer.lower().startswith("n")
    base, heights = yield from _foundations(rules, fresh)
    unseen = [card for card in DECK if (card.rank - base) % 13 >= heights[card.suit]]
    columns: list[Pile] = []
    if fresh:
        answer = yield f"Which cards are in the {counted(rules.columns, 'column')}, from the left?"
        columns = [_take(unseen, [card]) for card in _cards(answer, rules.columns)]
    for number in range(len(columns) + 1, rules.columns + 1):
        answer = yield f"What is in column {number}, most buried card first? Enter for a space."
        columns.append(_take(unseen, parse_cards(answer)))
        for parent, card in pairwise(columns[-1]):
            if reason := why_cannot_build(card, parent, base, rules):
                raise InputError(f"{reason}.")
    reserve, stock, redeals = rules.reserve_size, stock_size(rules), 0
    if not fresh:
        fewest, most = max(len(unseen) - stock, 0), min(reserve, len(unseen))
        if fewest > most:
            raise InputError("too few cards are face up for any game; `undo` to go back.")
        reserve = _number((yield "How many cards are in the reserve?"), fewest, most)
        stock = _number((yield "How many cards are in the stock?"), 0, len(unseen) - reserve)
        if rules.redeals:
            most = MAX_REDEALS_USED if rules.redeals == "unlimited" else rules.redeals
            redeals = _number((yield "How many redeals have you used?"), 0, most)
    return PartialPosition(
        base=base,
        foundations=tuple(heights),
        columns=tuple(columns),
        reserve=(None,) * reserve,
        stock=(None,) * stock,
        waste=(None,) * (len(unseen) - reserve - stock),
        redeals_used=redeals,
        unseen=tuple(unseen),
    )


def _foundations(rules: Rules, fresh: bool) -> Generator[str, str, tuple[int, list[int]]]:
    """The base rank, and how many cards are up in each suit."""
    all_started = rules.base != "dealt"
    heights = [int(all_started)] * 4
    if all_started:
        base = parse_rank(rules.base)
    elif fresh:
        (first,) = _cards((yield "Which card is on the foundation? Write it like 7H or 10S."), 1)
        base, heights[first.suit] = first.rank, 1
    else:
        answer = yield "Which rank did the foundations start with?"
        base = parse_rank(answer) if (card := find_card(answer)) is None else card.rank
    if not fresh:
        answer = yield "Which card is on top of each foundation? Write them like 7H 9S."
        if not (tops := parse_cards(answer)):
            raise InputError("every game has a card on a foundation.")
        for top in tops:
            if [card.suit for card in tops].count(top.suit) > 1:
                raise InputError(f"name only the top card of the {SUIT_NAMES[top.suit]}.")
            heights[top.suit] = (top.rank - base) % 13 + 1
    return base, heights


def _take(unseen: list[Card], cards: Sequence[Card]) -> Pile:
    for card in cards:
        if card not in unseen:
            raise InputError(f"{card} is already on the table, in a column or on its foundation.")
        unseen.remove(card)
    return tuple(cards)


def _cards(text: str, count: int) -> Pile:
    if len(cards := parse_cards(text)) != count:
        raise InputError(f"name {counted(count, 'card')}, not {len(cards)}.")
    return cards


def _number(text: str, low: int, high: int) -> int:
    if not (text.isdecimal() and len(text) < 9 and low <= int(text) <= high):
        raise InputError(f"it must be a number from {low} to {high}, not {quoted(text)}.")
    return int(text)
