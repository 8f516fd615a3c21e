"""Moves and the fair review in words, for a terminal and a page alike."""

import math
from collections.abc import Callable, Sequence

from solver.analysis.fair_review import MISTAKE, Decision, FairReview, Moment, Slips
from solver.game.cards import Card
from solver.game.drawing import card_chip
from solver.game.moves import DRAW, Move
from solver.game.observation import filled_in
from solver.game.position import PartialPosition, View
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.wording import counted, listed

# Moves in words.


def step_words(before: View, after: View, rules: Rules, moves: Sequence[Move]) -> str:
    """One card move, or any number of draws and redeals, as HTML."""
    draws = moves.count(DRAW)
    if not draws and len(moves) == 1:
        return move_words(before, rules, moves[0])
    tops = {"the waste": after.waste[-1:], "the stock": after.stock[-1:] * rules.open_stock}
    shown = [f"{card_chip(top[0])} on {pile}" for pile, top in tops.items() if top]
    text = {1: "Draw", 2: "Draw twice"}.get(draws, f"Draw {draws:,} times")
    if redeals := len(moves) - draws:
        text += f" through {counted(redeals, 'redeal')}"
    return f"{text}: {', '.join(shown)}" if shown else text


def ending(view: View) -> str:
    if (up := sum(view.foundations)) == 52:
        return "Won: all 52 cards are up."
    return f"The moves end here, with {counted(up, 'card')} up."


def move_words(before: View, rules: Rules, move: Move) -> str:
    """As HTML. It names no card that the move would turn up."""
    if move == DRAW:
        return "Draw"
    position = filled_in(before) if isinstance(before, PartialPosition) else before
    return redeal_or_card_move(Game(position, rules), move, card_chip)


def redeal_or_card_move(game: Game, move: Move, named: Callable[[Card], str]) -> str:
    if move.card is None:
        return "Shuffle and redeal" if game.rules.redeal_order == "shuffled" else "Redeal"
    source = game.source(move.card)
    piles = [("the reserve", game.reserve), ("the waste", game.waste), ("the stock", game.stock)]
    piles += [(f"column {number}", pile) for number, pile in enumerate(game.columns, 1)]
    found = ((name, pile) for name, pile in piles if pile is source)
    origin, pile = next(found, ("its foundation back", [move.card]))
    carried = len(pile) - 1 - pile.index(move.card)
    what = named(move.card) + (f" and {counted(carried, 'card')} on it" if carried else "")
    if move.column is None:
        return f"{what} from {origin} to its foundation"
    if target := game.columns[move.column - 1]:
        return f"{what} from {origin} onto {named(target[-1])} in column {move.column}"
    return f"{what} from {origin} into the space in column {move.column}"


# The fair review in words.

MAX_MISTAKES = 5


def review_lines(review: FairReview) -> list[str]:
    """Plain sentences, unwrapped: the summary, the worst mistakes, slips, and turns of luck."""
    mistakes = review.mistakes
    worst = sorted(mistakes, key=lambda decision: -decision.cost)[:MAX_MISTAKES]
    lines = summary_lines(review)
    lines += [mistake_text(decision) for decision in mistakes if decision in worst]
    if others := [decision.move for decision in mistakes if decision not in worst]:
        lines.append(f"Smaller mistakes: move{'s' * (len(others) > 1)} {listed(others, most=8)}.")
    lines += map(slips_text, review.slips)
    return lines + [luck_text(moment) for moment in review.lucky_turns]


def summary_lines(review: FairReview) -> list[str]:
    """Decisions are charged only with what is proved. The rest of the costs is told apart."""
    cost = sum(decision.cost for decision in review.decisions if decision.best != decision.played)
    luck = f"{'added' if review.luck >= 0 else 'took'} {_points(review.luck)}"
    end = _within(review.course[-1].margin if review.course else review.start_margin)
    lines = [
        f"The chance was {percent(review.start_chance)}{_within(review.start_margin)} at the start "
        f"and {percent(review.end_chance)}{end} at the end: decisions cost {_points(cost)}, "
        f"and luck {luck}."
    ]
    start, gained, lost, last = (
        round(100 * part) for part in (review.start_chance, review.luck, cost, review.end_chance)
    )
    # One point may be rounding.
    if abs(rest := start + gained - lost - last) > 1:
        way = "lost" if rest > 0 else "gained"
        lines.append(f"The estimates cannot tell what {way} the other {abs(rest)} points.")
    if review.mistakes:
        count = counted(len(review.mistakes), "mistake")
        lines.append(f"{count} in {counted(len(review.decisions), 'decision')}.")
    else:
        lines.append(f"No mistake: no single move was found to cost {_points(MISTAKE)} or more.")
    if review.unjudged:
        moves = f"move{'s' * (len(review.unjudged) > 1)} {listed(review.unjudged, most=8)}"
        lines.append(f"The budget ran out with {moves} still in doubt.")
    return lines


def mistake_text(decision: Decision) -> str:
    best = _name(decision.best)
    if decision.best.card is None and decision.then:
        best = f"drawing for {decision.then[0]}"
    elif decision.best.card is None:
        best = "drawing" if decision.best.kind == "draw" else "a redeal"
    cost = f"{'' if decision.exact else 'about '}{_points(decision.cost)}{_within(decision.margin)}"
    return f"Move {decision.move}, {_name(decision.played)}, cost {cost}; {best} was better."


def slips_text(slips: Slips) -> str:
    first, last = slips.moves[0], slips.moves[-1]
    if first == last:
        return f"Move {first} was a slip that cost about {_points(slips.cost)}."
    kinds = {"go up": slips.not_put_up, "be built": slips.not_built}
    passed = [f"{counted(len(c), 'card')} that could {kind}" for kind, c in kinds.items() if c]
    return (
        f"Moves {first} to {last}: {len(slips.moves)} small slips cost about "
        f"{_points(slips.cost)} in all."
    ) + (f" They passed over {' and '.join(passed)}." if passed else "")


def draws_text(first: int, last: int, cost: float) -> str:
    return f"Moves {first} to {last}, a run of draws, cost about {_points(cost)} in small slips."


def luck_text(moment: Moment) -> str:
    turned = f" turned up {listed(moment.shown, most=3)}:" if moment.shown else " had"
    kind = "good" if moment.luck > 0 else "bad"
    move = f"Move {moment.move}" if moment.move else "The first fill"
    return f"{move}, {_name(moment.played)},{turned} {_points(moment.luck)} of {kind} luck."


def percent(chance: float) -> str:
    """Only a certainty is 0% or 100%."""
    if 0 < chance < 0.005 or 0.995 <= chance < 1:
        return "under 1%" if chance < 0.5 else "over 99%"
    return f"{chance:.0%}"


def _within(margin: float | None) -> str:
    return f" (+/-{math.ceil(100 * margin)})" if margin else ""


def _points(chance: float) -> str:
    return counted(round(100 * abs(chance)), "point")


def _name(move: Move) -> str:
    return str(move._replace(order=None))
